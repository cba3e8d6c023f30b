// Prints what go/types knows of the module in the working folder, as the rows of ../truth.py.
// Only the standard library and the module itself are loaded: calls on other types stay unbound.
package main

import (
	"errors"
	"fmt"
	"go/ast"
	"go/build"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	fset       = token.NewFileSet()
	standard   = importer.ForCompiler(fset, "source", nil)
	module     string
	imported   = map[string]*types.Package{}
	declared   []types.Type
	interfaces = map[types.Type]bool{}
)

type loader struct{}

func (loader) Import(path string) (*types.Package, error) {
	if path == module || strings.HasPrefix(path, module+"/") {
		if imported[path] == nil {
			folder := filepath.Join(".", path[len(module):])
			found, _ := build.ImportDir(folder, 0)
			imported[path] = check(path, folder, found.GoFiles)
		}
		return imported[path], nil
	}
	if first, _, _ := strings.Cut(path, "/"); strings.Contains(first, ".") {
		return nil, errors.New("a dependency")
	}
	return standard.Import(path)
}

func row(fields ...any) {
	fmt.Printf(strings.Repeat("%v\t", len(fields)-1)+"%v\n", fields...)
}

func place(pos token.Pos) (string, int) {
	position := fset.PositionFor(pos, false)
	return filepath.ToSlash(position.Filename), position.Line
}

func bare(t types.Type) types.Type {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		t = pointer.Elem()
	}
	return types.Unalias(t)
}

// A package is checked both with and without its tests, so a type is known by its place.
func id(t types.Type) string {
	if named, ok := bare(t).(*types.Named); ok {
		file, line := place(named.Obj().Pos())
		return fmt.Sprintf("%s:%d:%s", file, line, named.Obj().Name())
	}
	return strings.ReplaceAll(t.String(), "|", " ")
}

func owner(method types.Object) types.Type {
	if function, ok := method.(*types.Func); ok && function.Origin().Signature().Recv() != nil {
		return bare(function.Origin().Signature().Recv().Type())
	}
	return nil
}

func check(path, folder string, names []string) *types.Package {
	var files []*ast.File
	for _, name := range names {
		if file, err := parser.ParseFile(fset, filepath.Join(folder, name), nil, 0); err == nil {
			files = append(files, file)
			row("file", filepath.ToSlash(filepath.Join(folder, name)))
		}
	}
	info := &types.Info{
		Defs:       map[*ast.Ident]types.Object{},
		Uses:       map[*ast.Ident]types.Object{},
		Selections: map[*ast.SelectorExpr]*types.Selection{},
	}
	checked, _ := (&types.Config{Importer: loader{}, Error: func(error) {}}).Check(path, fset, files, info)
	for _, object := range info.Defs {
		printDefinition(object)
	}
	for _, file := range files {
		for node := range ast.Preorder(file) {
			if call, ok := node.(*ast.CallExpr); ok {
				printCall(ast.Unparen(call.Fun), info)
			}
		}
	}
	return checked
}

func printDefinition(object types.Object) {
	if name, ok := object.(*types.TypeName); ok {
		declared = append(declared, name.Type())
		if types.IsInterface(name.Type()) {
			interfaces[name.Type()] = true
		}
	} else if named, ok := owner(object).(*types.Named); ok {
		row("method", id(named), named.Obj().Name(), object.Name(), "")
	}
}

func printCall(callee ast.Expr, info *types.Info) {
	name, _ := callee.(*ast.Ident)
	owners, receivers := "-", ""
	if selector, ok := callee.(*ast.SelectorExpr); ok {
		name = selector.Sel
		qualifier, _ := selector.X.(*ast.Ident)
		if selection := info.Selections[selector]; selection == nil {
			if _, ok := info.Uses[qualifier].(*types.PkgName); !ok {
				owners = ""
			}
		} else if receiver := owner(selection.Obj()); receiver != nil {
			owners = id(receiver)
			if types.IsInterface(selection.Recv()) {
				receiver = selection.Recv()
			}
			if types.IsInterface(receiver) {
				interfaces[receiver], receivers = true, id(receiver)
			}
		}
	}
	if name != nil {
		file, line := place(name.Pos())
		row("call", file, line, name.Name, "", owners, receivers)
	}
}

// An embedded type whose method helps another type to satisfy an interface counts as implementing it.
func printSupertypes(t types.Type) {
	if !types.IsInterface(t) {
		t = types.NewPointer(t)
	}
	methods := types.NewMethodSet(t)
	for each := range interfaces {
		wanted := each.Underlying().(*types.Interface)
		if methods.Len() < wanted.NumMethods() || !types.Implements(t, wanted) {
			continue
		}
		for method := range wanted.Methods() {
			if found := methods.Lookup(method.Pkg(), method.Name()); found != nil {
				row("supertype", id(t), id(each))
				if provider := owner(found.Obj()); provider != nil && !types.IsInterface(provider) {
					row("supertype", id(provider), id(each))
				}
			}
		}
	}
}

func main() {
	manifest, err := os.ReadFile("go.mod")
	if err != nil {
		panic(err)
	}
	module = string(regexp.MustCompile(`(?m)^module\s+(\S+)`).FindSubmatch(manifest)[1])
	filepath.WalkDir(".", func(folder string, entry fs.DirEntry, _ error) error {
		if !entry.IsDir() {
			return nil
		}
		if slices.Contains([]string{".git", "testdata", "vendor"}, entry.Name()) {
			return fs.SkipDir
		}
		found, _ := build.ImportDir(folder, 0)
		path := filepath.ToSlash(filepath.Join(module, folder))
		loader{}.Import(path)
		if len(found.TestGoFiles) > 0 {
			check(path, folder, slices.Concat(found.GoFiles, found.TestGoFiles))
		}
		check(path+"_test", folder, found.XTestGoFiles)
		return nil
	})
	for _, each := range declared {
		printSupertypes(each)
	}
}
