"""A term says how to find what an expression is, from what its own file knows.

It is a head and then steps, joined by spaces. After `from shop import Cart`, the expression
`Cart().total` is `@shop .Cart () .total`. A local variable is replaced by the term of its value, and
the term of a type is that of an instance: `:list * <0`. A name may end in `/N`: it then means a
function that takes N arguments (any number for `/*`), in languages with overloads or with fields and
methods of one name.
"""

# Heads
FREE = ":"  # :name is bound in no scope of the file. As a step, it is looked up from a class outwards
DECLARED = "#"  # #Cart.total is what this file declares under that path
MODULE = "@"  # @name is a module or namespace, as an import spells it
BUILT_IN = "!"  # !name is an instance of a type of the language itself
EITHER = "|"  # |3 is any of the terms in the file's list 3
LOCAL = "="  # =name is a local variable. As a step, it is a keyword argument, or a key in a literal of Go
UNKNOWN = "?"
SOME_MODULE = "??"  # imported by a name that is computed
NOTHING = "0"  # null, which has no members

# Steps
MEMBER = "."
CALL = "("  # () is a call. In (3, list 3 has the arguments that may tell the result's type
ASSUMED = "?"  # ?3 is a call too, which gives list 3 if the callee is a library's
NEW = "+"  # an instance of exactly this class
INSTANCE = "*"  # of this type or a subtype
SELF = "$"  # the same, and as a method's result it is the receiver
SUPER = "^"  # an instance, seen from above its class
CLASS = "%"  # the class of an instance
ARGUMENTS = "<"  # <3 gives an instance the type arguments in list 3
PARAMETER = ">"  # >0 is an instance of the type of a callee's first parameter
ELEMENT = "["  # [] is a container's last type argument and [0 its first. A loop gives [~, or [* with pairs
# Steps that start with ~ belong to one language, and its rules explain them.

# In place of a parameter's type: a generic function returns this argument, or an instance of this class.
RETURNED, INSTANTIATED = "&", "&*"

FUNCTION_TYPE = "()"  # the built-in whose type arguments are what a call returns, then what it takes
TUPLE = "tuple"
CLASS_TYPE = "type"  # the built-in whose type argument is the instance that it makes

# Names in Python
ANY_KEYWORD = "=**"  # among a function's parameters
INJECTED = "= ="  # before the name of a test's parameter, which pytest fills from a fixture

# Names in Kotlin and C#
COMPANION = "Companion"
RECEIVER = "this"  # the built-in around the receiver of a function's type, which comes after its parameters
INDEXER = "this[]"

# Names in JavaScript
EXPORT = "export:"
DEFAULT = "default"
WHOLE = "="  # `module.exports` itself
GLOBAL = "global"  # the namespace of scripts, which share their names

_NAMING = frozenset({MEMBER, FREE, LOCAL})


def last_name(term: str) -> str:
    """The name that a term ends with, passing over the steps that make an instance. Empty if none."""
    while term:
        term, _, last = term.rpartition(" ")
        if (mark := last[:1]) in _NAMING:
            return last[1:].partition("/")[0]
        if mark == DECLARED:
            return own_name(last[1:])
        if mark not in (INSTANCE, ARGUMENTS):
            break
    return ""


def own_name(path: str) -> str:
    """Of a declaration: `Cart.total`, `helper@120` inside a function, `export:name`, `+Cart` to extend it."""
    return path.rpartition(".")[2].rpartition(":")[2].partition("@")[0].partition("<")[0].lstrip("+")


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())
