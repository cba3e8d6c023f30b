// Prints what Roslyn knows of the files named on stdin, as the rows of ../truth.py. They are compiled as one
// project against the runtime's own libraries; a call that needs a package stays unbound.
using System;
using System.IO;
using System.Linq;
using System.Text.RegularExpressions;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

var options = new CSharpParseOptions(LanguageVersion.Preview);
var trees = Console.In.ReadToEnd().Split('\n')
    .Select(path => CSharpSyntaxTree.ParseText(File.ReadAllText(path), options, path)).ToList();
var opened = Directory.EnumerateFiles(".", "*.*proj", SearchOption.AllDirectories)
    .SelectMany(path => Regex.Matches(File.ReadAllText(path), "<Using Include=\"(.*?)\""))
    .Select(match => match.Groups[1].Value)
    .Concat("System System.Collections.Generic System.IO System.Linq System.Threading System.Threading.Tasks".Split());
var usings = CSharpSyntaxTree.ParseText(string.Concat(opened.Select(name => $"global using {name};")), options);
var libraries = ((string)AppContext.GetData("TRUSTED_PLATFORM_ASSEMBLIES")).Split(Path.PathSeparator)
    .Select(path => MetadataReference.CreateFromFile(path));
var compilation = CSharpCompilation.Create("project", trees.Append(usings), libraries);

foreach (var tree in trees)
{
    var model = compilation.GetSemanticModel(tree);
    Row("file", tree.FilePath);
    foreach (var node in tree.GetRoot().DescendantNodes())
    {
        if (node is TypeDeclarationSyntax && model.GetDeclaredSymbol(node) is INamedTypeSymbol type)
        {
            foreach (var parent in type.AllInterfaces.Append(type.BaseType).OfType<ITypeSymbol>())
                Row("supertype", Id(type), Id(parent));
        }
        else if (node is MethodDeclarationSyntax && model.GetDeclaredSymbol(node) is IMethodSymbol method)
        {
            var name = method.Name.Split('.')[^1];
            Row("method", Id(method.ContainingType), method.ContainingType.Name, name, Signature(method));
        }
        else if (node is InvocationExpressionSyntax call)
        {
            PrintCall(model, call);
        }
    }
}

// Code that the preprocessor drops is not judged.
foreach (var tree in trees)
foreach (var dropped in tree.GetRoot().DescendantTrivia().Where(each => each.IsKind(SyntaxKind.DisabledTextTrivia)))
foreach (Match match in Regex.Matches(dropped.ToString(), @"(\w+)(<[^()]*>)?\("))
    Row("call", tree.FilePath, tree.GetText().Lines.IndexOf(dropped.SpanStart + match.Index) + 1, match.Groups[1], "", "", "");

static void PrintCall(SemanticModel model, InvocationExpressionSyntax call)
{
    var (name, receiver) = call.Expression switch
    {
        MemberAccessExpressionSyntax access => (access.Name, access.Expression),
        MemberBindingExpressionSyntax binding =>
            (binding.Name, binding.FirstAncestorOrSelf<ConditionalAccessExpressionSyntax>().Expression),
        var other => (other as SimpleNameSyntax, null),
    };
    if (name is null) return;
    var method = model.GetSymbolInfo(call).Symbol as IMethodSymbol;
    var isMember = method?.MethodKind is MethodKind.Ordinary or MethodKind.ReducedExtension;
    var owner = method is null ? "" : isMember ? Id(method.ContainingType) : "-";
    var held = receiver is null ? model.GetEnclosingSymbol(call.SpanStart)?.ContainingType : model.GetTypeInfo(receiver).Type;
    var isDispatched = isMember && !method.IsStatic && !method.IsExtensionMethod && receiver is not BaseExpressionSyntax;
    var receivers = held is ITypeParameterSymbol parameter ? parameter.ConstraintTypes.Select(Id) : [Id(held)];
    Row("call", call.SyntaxTree.FilePath, name.GetLocation().GetLineSpan().StartLinePosition.Line + 1,
        name.Identifier.ValueText, method is null ? "" : Signature(method), owner,
        isDispatched ? string.Join('|', receivers) : "");
}

static string Id(ITypeSymbol type) => type?.OriginalDefinition.ToDisplayString();

static int Signature(IMethodSymbol method) => (method.ReducedFrom ?? method).Parameters.Length;

static void Row(params object[] fields) => Console.WriteLine(string.Join('\t', fields));
