"""Parsing a source file with tree-sitter, and running a query on it. Nothing here recurses, so depth is harmless."""

import pkgutil
import time
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from tree_sitter import Language, Node, Parser, Query, QueryCursor

from swestream_tui.ecosystems.grammar import Grammar

LONGEST = 2**20
"""A longer file is taken for data, and is not parsed."""
MOST_SECONDS = 10.0
"""Of the thread's processor time for one file. Some broken code takes time that grows with the square of its length."""
_DEEPEST = 1000
"""Queries look no deeper than this, because their time grows with the square of the depth."""
_QUOTES = (b'"', b"'", b"`")
_LONGEST_LINE = 500

Match = dict[str, Node]
"""The nodes that one pattern of a query matched, by the names of its captures."""


class Token(NamedTuple):
    start: int
    text: str
    kind: str = ""
    """`comment` for a node that the query captures as `@token.comment`, and so on. Empty for other tokens."""


class SyntaxTree:
    """A parsed file, with the matches of one query. A file that is too long or too slow to parse has an empty tree."""

    def __init__(self, grammar: Grammar, text: str, *query_files: Path) -> None:
        self._source = text.encode()
        parser, query = Parser(_language(grammar.loader)), _query(grammar.loader, query_files)
        found = _parse_in_time(parser, query, self._source) if len(text) <= LONGEST else None
        self.is_parsed = found is not None
        self.root, self.matches = found or (Parser(parser.language).parse(b"").root_node, [])

    @cached_property
    def captured(self) -> defaultdict[str, set[Node]]:
        """All the nodes of each capture."""
        found = defaultdict[str, set[Node]](set)
        for match in self.matches:
            for name, node in match.items():
                found[name].add(node)
        return found

    def nested(self, capture: str) -> Iterator[tuple[Match, ...]]:
        """For each match with this capture, in the file's order: the matches that enclose it, and then itself."""
        around: list[Match] = []
        matches = (match for match in self.matches if capture in match)
        for match in sorted(matches, key=lambda match: (match[capture].start_byte, -match[capture].end_byte)):
            while around and around[-1][capture].end_byte <= match[capture].start_byte:
                around.pop()
            around.append(match)
            yield tuple(around)

    def tokens(self, node: Node | None = None) -> list[Token]:
        """The tokens of a node, or of the whole file. They hold all of its text but the space between them."""
        if node is None:
            return self._tokens
        first, last = (bisect_left(self._tokens, byte, key=lambda token: token.start) for byte in node.byte_range)
        return self._tokens[first:last]

    @cached_property
    def _tokens(self) -> list[Token]:
        kinds = {
            node: name.removeprefix("token.")
            for name, nodes in sorted(self.captured.items())
            if name.startswith("token.")
            for node in nodes
        }
        tokens: list[Token] = []
        pending, done = [self.root], 0
        while pending:
            node = pending.pop()
            if node.child_count and node not in kinds:
                pending += reversed(node.children)
                continue
            start, end = node.byte_range
            if self._source[done:start].strip():  # A grammar may hide some tokens, which then lie between the leaves.
                tokens += self._words(done, start)
            if node in kinds:
                tokens.append(Token(start, text_of(node), kinds[node]))
            elif self._source[start:end] in _QUOTES:
                # After a syntax error, part of a string may be taken for a comment. So the line counts as it stands.
                line = self._source[start : start + _LONGEST_LINE].partition(b"\n")[0]
                tokens.append(Token(start, line.decode(errors="replace")))
            else:
                tokens += self._words(start, end)
            done = end
        if rest := self._source[done:].decode(errors="replace").strip():  # All of a file that was not parsed.
            tokens.append(Token(done, rest))
        return tokens

    def _words(self, start: int, end: int) -> list[Token]:
        return [Token(start, word.decode(errors="replace")) for word in self._source[start:end].split()]


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def without_comments(tokens: list[Token]) -> list[str]:
    return [token.text for token in tokens if token.kind != "comment"]


def _parse_in_time(parser: Parser, query: Query, source: bytes) -> tuple[Node, list[Match]] | None:
    deadline = time.thread_time() + MOST_SECONDS

    def is_late(*progress: object) -> bool:
        return time.thread_time() > deadline

    try:  # Only a parser that reads through a function can be stopped.
        root = parser.parse(lambda start, _: source[start : start + 1024], progress_callback=is_late).root_node
    except ValueError:
        return None
    cursor = QueryCursor(query)
    cursor.set_max_start_depth(_DEEPEST)
    matches = cursor.matches(root, progress_callback=is_late)
    return None if is_late() else (root, [{name: nodes[0] for name, nodes in each.items()} for _, each in matches])


@cache
def _language(loader: str) -> Language:
    return Language(pkgutil.resolve_name(loader)())


@cache
def _query(loader: str, files: tuple[Path, ...]) -> Query:
    return Query(_language(loader), "\n".join(file.read_text(encoding="utf-8") for file in files))
