// Prints the name, the first line and the last line of each definition in the Go source on stdin.
package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
)

var places = token.NewFileSet()

func print(name string, node ast.Node, doc *ast.CommentGroup) {
	first := node.Pos()
	if doc != nil {
		first = doc.Pos()
	}
	fmt.Println(name, places.Position(first).Line, places.Position(node.End()).Line)
}

func receiver(function *ast.FuncDecl) (name string) {
	if function.Recv != nil {
		ast.Inspect(function.Recv.List[0].Type, func(node ast.Node) bool {
			if identifier, ok := node.(*ast.Ident); ok && name == "" {
				name = identifier.Name + "."
			}
			return true
		})
	}
	return name
}

func declaration(group *ast.GenDecl, owner string) {
	for _, spec := range group.Specs {
		var node ast.Node = spec
		doc := func(own *ast.CommentGroup) *ast.CommentGroup { return own }
		if !group.Lparen.IsValid() {
			node, doc = group, func(*ast.CommentGroup) *ast.CommentGroup { return group.Doc }
		}
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			print(owner+spec.Name.Name, node, doc(spec.Doc))
			if kind, ok := spec.Type.(*ast.InterfaceType); ok {
				for _, method := range kind.Methods.List {
					for _, name := range method.Names {
						print(owner+spec.Name.Name+"."+name.Name, method, method.Doc)
					}
				}
			}
		case *ast.ValueSpec:
			for _, name := range spec.Names {
				if owner == "" && name.Name != "_" {
					print(name.Name, node, doc(spec.Doc))
				}
			}
		}
	}
}

// Types, and functions that are given a name, may lie inside a function.
func inside(body ast.Node, owner string) {
	ast.Inspect(body, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.GenDecl:
			declaration(node, owner)
		case *ast.AssignStmt:
			name, isName := node.Lhs[0].(*ast.Ident)
			if function, ok := node.Rhs[0].(*ast.FuncLit); ok && isName && node.Tok == token.DEFINE {
				print(owner+name.Name, node, nil)
				inside(function.Body, owner+name.Name+".")
				return false
			}
		}
		return true
	})
}

func main() {
	file, err := parser.ParseFile(places, "", os.Stdin, parser.ParseComments)
	if err != nil {
		panic(err)
	}
	for _, each := range file.Decls {
		switch each := each.(type) {
		case *ast.GenDecl:
			declaration(each, "")
		case *ast.FuncDecl:
			name := receiver(each) + each.Name.Name
			print(name, each, each.Doc)
			if each.Body != nil {
				inside(each.Body, name+".")
			}
		}
	}
}
