import com.sun.source.tree.*;
import com.sun.source.util.*;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.*;
import java.util.stream.Collectors;
import javax.lang.model.element.*;
import javax.lang.model.type.*;
import javax.lang.model.util.*;
import javax.tools.*;

/**
 * Prints what javac knows of the files named on stdin, as the rows of ../truth.py. Dependencies come from
 * CLASSPATH; a call that needs a missing one stays unbound.
 */
public class Oracle extends TreePathScanner<Void, Void> {
  private final Trees trees;
  private final Types types;
  private final Elements elements;
  private final Set<String> seen = new HashSet<>();
  private CompilationUnitTree unit;

  Oracle(JavacTask task) {
    trees = Trees.instance(task);
    types = task.getTypes();
    elements = task.getElements();
  }

  public static void main(String[] arguments) throws IOException {
    var compiler = ToolProvider.getSystemJavaCompiler();
    var names = new String(System.in.readAllBytes(), StandardCharsets.UTF_8).lines();
    var files = compiler.getStandardFileManager(null, null, StandardCharsets.UTF_8)
        .getJavaFileObjectsFromStrings(names.filter(name -> !name.endsWith("module-info.java")).toList());
    var options = List.of("-proc:none", "-XDshould-stop.ifError=FLOW",
        "-cp", System.getProperty("java.class.path"));
    var task = (JavacTask) compiler.getTask(null, null, diagnostic -> {}, options, null, files);
    var units = task.parse();
    task.analyze();
    new Oracle(task).scanAll(units);
  }

  void scanAll(Iterable<? extends CompilationUnitTree> units) {
    for (var each : units) {
      unit = each;
      row("file", path());
      scan(new TreePath(unit), null);
    }
  }

  @Override
  public Void visitClass(ClassTree tree, Void unused) {
    if (trees.getElement(getCurrentPath()) instanceof TypeElement type) {
      printSupertypes(type.asType());
      for (var method : ElementFilter.methodsIn(type.getEnclosedElements())) {
        // An enum's values() and a record's accessors are not in the source.
        if (trees.getTree(method) != null) {
          row("method", id(type), type.getSimpleName(), method.getSimpleName(), signature(method));
        }
      }
    }
    return super.visitClass(tree, unused);
  }

  @Override
  public Void visitMethodInvocation(MethodInvocationTree tree, Void unused) {
    var callee = tree.getMethodSelect();
    var path = new TreePath(getCurrentPath(), callee);
    var name = callee instanceof MemberSelectTree select ? select.getIdentifier() : callee.toString();
    if (trees.getElement(path) instanceof ExecutableElement method) {
      var owner = (TypeElement) method.getEnclosingElement();
      row("call", path(), line(callee), name, signature(method), id(owner), receiver(path, owner));
    } else {
      row("call", path(), line(callee), name, "", "", "");
    }
    return super.visitMethodInvocation(tree, unused);
  }

  /** `Type::method` may be taken for a call or not. */
  @Override
  public Void visitMemberReference(MemberReferenceTree tree, Void unused) {
    row("call", path(), line(tree), tree.getName(), "", "", "");
    return super.visitMemberReference(tree, unused);
  }

  private String receiver(TreePath callee, TypeElement owner) {
    if (callee.getLeaf() instanceof MemberSelectTree select) {
      var type = trees.getTypeMirror(new TreePath(callee, select.getExpression()));
      boolean bound = select.getExpression().toString().matches("(.*\\.)?super");
      return bound ? "" : id(type != null && element(type) != null ? element(type) : owner);
    }
    for (var around = callee; around != null; around = around.getParentPath()) {
      if (around.getLeaf() instanceof ClassTree && trees.getElement(around) instanceof TypeElement type
          && types.isSubtype(types.erasure(type.asType()), types.erasure(owner.asType()))) {
        return id(type);
      }
    }
    return "";
  }

  private void printSupertypes(TypeMirror type) {
    if (seen.add(id(element(type)))) {
      for (var parent : types.directSupertypes(type)) {
        if (parent.getKind() == TypeKind.DECLARED) {
          row("supertype", id(element(type)), id(element(parent)));
          printSupertypes(parent);
        }
      }
    }
  }

  /** Generics change the types of an override's parameters, but not their number. */
  private String signature(ExecutableElement method) {
    var modifiers = method.getModifiers();
    boolean fixed = modifiers.contains(Modifier.STATIC) || modifiers.contains(Modifier.PRIVATE);
    return fixed ? id((TypeElement) method.getEnclosingElement()) : "" + method.getParameters().size();
  }

  private TypeElement element(TypeMirror type) {
    return types.erasure(type) instanceof DeclaredType declared ? (TypeElement) declared.asElement() : null;
  }

  private String id(TypeElement type) {
    return elements.getBinaryName(type).toString();
  }

  private String path() {
    return unit.getSourceFile().getName().replace('\\', '/');
  }

  private long line(Tree name) {
    return unit.getLineMap().getLineNumber(Math.max(0, trees.getSourcePositions().getEndPosition(unit, name) - 1));
  }

  private static void row(Object... fields) {
    System.out.println(Arrays.stream(fields).map(String::valueOf).collect(Collectors.joining("\t")));
  }
}
