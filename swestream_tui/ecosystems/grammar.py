"""What an ecosystem supplies so that `analysis` can read and mutate its source files."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path


def looks_private(name: str) -> bool:
    """Whether a name is private by the common conventions: `_name` or `#name`, but not `__name__`."""
    return name.startswith(("_", "#")) and not name.endswith("__")


def public_by_name(name: str, owners: tuple[str, ...], header: str) -> bool:
    return not any(map(looks_private, (name, *owners)))


@dataclass(frozen=True, kw_only=True)
class Traits:
    """The facts about a language that a query cannot capture."""

    is_public: Callable[[str, tuple[str, ...], str], bool] = public_by_name
    """Whether a declaration is public, given its name, the types and namespaces around it, and its header."""
    compiled: bool = False
    """Whether tests fail to build when a name that they use is not declared, or has another signature."""
    imports_files: bool = True
    """Whether an import names a file, as against a package or a class."""
    index_stem: str | None = None
    """The name, without its suffix, of the file that is imported by its folder's name."""
    constructors: tuple[str, ...] = ()
    """The methods that are called by their class's name."""
    adds_no_name: str | None = None
    """A regular expression for the headers of public declarations that give tests no new name, such as overrides."""
    keys_are_properties: bool = False
    """Whether a `@name.key` makes a property of an object, as against passing a keyword argument."""
    indentation_matters: bool = False
    tests_are_macros: bool = False
    """Whether a test gets its name from a macro's arguments, and so has no declaration."""
    compiled_file: Callable[[str, str], str | None] = lambda path, text: None
    """Given a source file's path and text, the name of its compiled form in an archive of the built library."""


@dataclass(frozen=True, kw_only=True)
class Snippets:
    """The code that wrong solutions are written with. `CODE` stands for the text that a snippet replaces."""

    declares: str
    """A POSIX extended regular expression for a line that may declare a function with one of the `NAMES`."""
    leave: Callable[[str], str | None]
    """Given a function's declared result type, a first statement that returns an empty value, if there can be one."""
    agree: str = "return true;"
    """A first statement that returns true."""
    fail: str
    """A first statement that raises an error. Like the two above, it must compile with the old body after it."""
    skip: str = "{ if (false) { CODE } }"
    """A statement that is not run. It still uses its variables and imports, as some compilers demand."""
    negate: str = "!(CODE)"
    nothing: str | None = None
    """A value that any function can return, if there is one."""


@dataclass(frozen=True, kw_only=True)
class Grammar:
    name: str
    loader: str
    """The function that gives the tree-sitter grammar, as `module:function`. It is imported on first use."""
    suffixes: tuple[str, ...]
    outline: tuple[Path, ...]
    """The files of the query that outlines a source file. `analysis/captures.py` lists what it may capture."""
    traits: Traits
    mutations: tuple[Path, ...]
    """The files of the query that finds what can be mutated. `analysis/editable.py` lists what it may capture."""
    snippets: Snippets
