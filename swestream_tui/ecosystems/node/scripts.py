"""The commands that a package's scripts run in the end."""

import posixpath
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

_MANAGERS = {"npm", "yarn", "pnpm"}
_RUN_MANY = {"npm-run-all", "npm-run-all2", "run-s", "run-p"}
_MOST_DEPTH = 6


@dataclass(frozen=True)
class ScriptCommand:
    words: tuple[str, ...]
    env: dict[str, str] = field(default_factory=dict)
    through: tuple[str, ...] = ()
    """The scripts that led to it, the outermost first."""


def expand(scripts: dict[str, str], name: str, caller: ScriptCommand | None = None) -> Iterator[ScriptCommand]:
    """`caller` holds the variables and further arguments that the script is called with."""
    caller = caller or ScriptCommand(())
    if name not in scripts or name in caller.through or len(caller.through) > _MOST_DEPTH:
        return
    yield from expand(scripts, f"pre{name}", ScriptCommand((), caller.env, caller.through))
    through, parts = (*caller.through, name), _split(scripts[name])
    for words in parts:
        env, words = _variables(words + list(caller.words if words is parts[-1] else ()))
        env = caller.env | env
        if called := _called(scripts, words):
            for inner, arguments in called:
                yield from expand(scripts, inner, ScriptCommand(tuple(arguments), env, through))
        elif words:
            yield ScriptCommand(tuple(words), env, through)


def program(word: str) -> str:
    return re.sub(r"\.[cm]?js$", "", posixpath.basename(word))


def _split(script: str) -> list[list[str]]:
    lexer = shlex.shlex(script, posix=True, punctuation_chars="&|;()")
    lexer.whitespace_split = True
    parts: list[list[str]] = [[]]
    try:
        for word in lexer:
            if word and not word.strip("&|;()"):
                parts.append([])
            else:
                parts[-1].append(word)
    except ValueError:
        return []
    return [part for part in parts if part]


def _variables(words: list[str]) -> tuple[dict[str, str], list[str]]:
    env = {}
    for index, word in enumerate(words):
        if setting := re.fullmatch(r"([A-Za-z_]\w*)=(.*)", word):
            env[setting[1]] = re.sub(r"\$\{?\w+\}?", "", setting[2]).strip()
        elif program(word) not in ("cross-env", "env"):
            return env, words[index:]
    return env, []


def _called(scripts: dict[str, str], words: list[str]) -> list[tuple[str, list[str]]]:
    head, *rest = words or [""]
    if program(head) in _RUN_MANY:
        return [(name, []) for glob in rest for name in scripts if fnmatchcase(name, glob)]
    if head in _MANAGERS or words[:2] == ["node", "--run"]:
        names = [word for word in rest if word not in ("run", "run-script") and not word.startswith("-")]
        if names and names[0] in scripts:
            return [(names[0], [word for word in rest[rest.index(names[0]) + 1 :] if word not in ("--", "--silent")])]
    return []
