"""Renames the tests' own helpers where a solution, which cannot see them, has declared the same names."""

import re
import secrets
from pathlib import Path

import build
from build import JOB, absolute

SUFFIX = f"_{secrets.token_hex(4)}"
"""It is random, so that a solution cannot supply the renamed helper."""
_CLASH = re.compile(
    r"(?:redefinition of|multiple definition of|ambiguating new declaration of|conflicting declaration(?: of)?"
    r"|call of overloaded|reference to) [`'‘](.*?)['’]|['‘](.*?)['’] (?:redeclared as|was declared .extern)"
)
_TOKEN = re.compile(
    r"""//[^\n]*|/\*.*?\*/|^[ \t]*\#[ \t]*include[^\n]*|R"(?P<end>\w*)\(.*?\)(?P=end)"|"(?:\\.|[^"\\\n])*"|"""
    r"""'(?:\\.|[^'\\\n])*'|(?:\.|->|\bstd::)\s*\w+|\d[\w']*|\w+""",
    re.DOTALL | re.MULTILINE,
)
_renamed = set()


def rename(errors):
    """Has the compiler read copies of the tests without the names that clash. Returns whether there were new ones."""
    errors = "\n".join(line for line in errors.splitlines() if "undefined reference" not in line)
    declarations = ("".join(groups) for groups in _CLASH.findall(errors))
    names = {name for text in declarations for name in re.findall(r"\w+", re.split(r"[(\[]", text)[0])[-1:]}
    if not names - _renamed - {"main"}:
        return False
    _renamed.update(names - {"main"})
    for file in filter(Path.is_file, map(Path, absolute(JOB["test_sources"]))):
        copy = build.RENAMED / file.relative_to("/")
        copy.parent.mkdir(parents=True, exist_ok=True)
        text = _TOKEN.sub(_replaced, file.read_text(encoding="utf-8-sig", errors="surrogateescape"))
        copy.write_text(f'#line 1 "{file}"\n{text}', errors="surrogateescape")
    return True


def _replaced(token):
    return token[0] + SUFFIX if token[0] in _renamed else token[0]
