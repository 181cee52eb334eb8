"""Reading Java test sources without compiling them."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator

from swestream_tui.ecosystems import curly
from swestream_tui.ecosystems.grammar import Grammar

GRAMMARS = (Grammar("tree_sitter_java:language", (".java",)),)
_TYPES = ("class", "interface", "enum", "record")


def class_name(path: str, text: str) -> str:
    """The full name of the class that a file is named after."""
    words = curly.tokens(text)
    package = words[1 : words.index(";")] if words[:1] == ["package"] and ";" in words else []
    return ".".join(filter(None, ("".join(package), posixpath.basename(path).removesuffix(".java"))))


def changed_methods(old: str, new: str) -> list[str]:
    """The methods that are new or differ, each as `Outer$Inner#name`."""
    before, after = _methods(old), _methods(new)
    return [name for name, code in after.items() if before.get(name) != code]


def _methods(text: str) -> dict[str, list[str]]:
    found = defaultdict[str, list[str]](list)
    for name, code in _members(curly.tokens(text), ()):
        found[name] += code
    return found


def _members(words: list[str], classes: tuple[str, ...]) -> Iterator[tuple[str, list[str]]]:
    start = place = 0
    head: list[str] = []
    """The words of the current member, without what stands in round brackets."""
    while place < len(words):
        word = words[place]
        end = curly.closing(words, place) if word in ("(", "{") else place
        if word == "{" and "=" not in head:
            if kinds := [at for at, kind in enumerate(head[:-1]) if kind in _TYPES and head[at + 1] != "("]:
                yield from _members(words[place + 1 : end], (*classes, head[kinds[0] + 1]))
            elif calls := [at for at, bracket in enumerate(head) if bracket == "("]:
                yield f"{'$'.join(classes)}#{head[calls[-1] - 1]}", words[start : end + 1]
        head.append(word)
        if word == ";" or (word == "{" and "=" not in head):
            start, head = end + 1, []
        place = end + 1


def same_code(path: str, old: str, new: str) -> bool:
    return curly.same_code(old, new)
