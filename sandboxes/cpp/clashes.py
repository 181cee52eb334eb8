"""Renames the tests' own helpers where a solution, which cannot see them, has declared the same names."""

import re
import secrets

SUFFIX = f"_{secrets.token_hex(4)}"
"""It is random, so that a solution cannot supply the renamed helper."""
_CLASH = re.compile(
    r"(?:redefinition of|multiple definition of|ambiguating new declaration of|conflicting declaration(?: of)?"
    r"|conflicting types for|static declaration of|redeclaration of(?: enumerator)?"
    r"|call of overloaded|reference to) [`'‘](.*?)['’]|['‘](.*?)['’] (?:redeclared as|was declared .extern)"
)
_TOKEN = re.compile(
    r"""//[^\n]*|/\*.*?\*/|^[ \t]*\#[ \t]*include[^\n]*|R"(?P<end>\w*)\(.*?\)(?P=end)"|"(?:\\.|[^"\\\n])*"|"""
    r"""'(?:\\.|[^'\\\n])*'|(?:\.|->|\bstd::)\s*\w+|\d[\w']*|\w+""",
    re.DOTALL | re.MULTILINE,
)
_renamed = set()


def learn(errors):
    """Notes the names that clash in a build's errors. Returns whether there were new ones."""
    errors = "\n".join(line for line in errors.splitlines() if "undefined reference" not in line)
    declarations = ("".join(groups) for groups in _CLASH.findall(errors))
    names = {name for text in declarations for name in re.findall(r"\w+", re.split(r"[(\[]", text)[0])[-1:]}
    if not names - _renamed - {"main"}:
        return False
    _renamed.update(names - {"main"})
    return True


def renamed(text):
    """A test's source without the names that clash."""
    return _TOKEN.sub(_replaced, text) if _renamed else text


def _replaced(token):
    return token[0] + SUFFIX if token[0] in _renamed else token[0]
