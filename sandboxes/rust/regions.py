"""Rust's region finder. A region is an item that only tests compile, or a doc comment with an example that is run.

A region is named after its item and those around it, such as `mod tests` or `doc impl Shelf > fn total`.
This file runs both on the host and in the grader, so it uses only the standard library.
"""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import lru_cache

DOC = "doc "
"""What the name of a doc comment's region starts with."""
_TOKEN = re.compile(
    r"""//[^\n]*|/\*|[bc]?r(#*)".*?"\1|[bc]?"(?:\\.|[^"\\])*"|"""
    r"""b?'(?:\\[^\n][^'\n]{0,8}|[^'\\])'|(?:r#)?\w+|[^\s\ufeff]""",
    re.DOTALL,
)
_COMMENT_EDGE = re.compile(r"/\*|\*/")
_TEST_ATTRIBUTE = re.compile(r"(\w*::)*(test|rstest|test_case|quickcheck|proptest|\w+_test)(\(|$)")
_NAMED = {"fn", "mod", "struct", "enum", "union", "trait", "type", "static", "const", "macro_rules", "crate"}
_ENDS_AT_SEMICOLON = {"const", "static", "type", "use"}
_HOLDS_ITEMS = {"mod", "impl", "trait", "macro", "branch"}
_RUN_TAGS = re.compile(r"rust|should_panic|edition\d+|standalone_crate")
_DEEPEST = 40


@dataclass
class Item:
    """An item, or the whole file. Places are offsets in the file's text."""

    kind: str = "file"
    """Its keyword. A macro's call is a `macro`, and an arm of `cfg_if!` is a `branch`."""
    name: str = ""
    start: int = 0
    end: int = 0
    attributes: list = field(default_factory=list)
    """Outer and inner ones, without brackets or spaces."""
    code: list = field(default_factory=list)
    """Its tokens after its outer attributes, without comments."""
    docs: tuple = ()
    """Where its doc comment starts and ends."""
    body: tuple = ()
    """Where the text between its braces starts and ends."""
    children: list = field(default_factory=list)

    @property
    def is_test(self):
        return self.kind == "fn" and any(map(_TEST_ATTRIBUTE.match, self.attributes))

    @property
    def is_test_only(self):
        """Whether only a build for tests has it."""
        conditions = (_without_choices(each) for each in self.attributes if each.startswith("cfg("))
        return self.is_test or any(re.search(r"[(,]test[,)]", each) for each in conditions)

    @property
    def holds_tests(self):
        return self.is_test or any(child.holds_tests for child in self.children)

    @property
    def label(self):
        """Imports go by their order alone, so that an edited one replaces its earlier form."""
        return "use" if self.kind == "use" else f"{self.kind} {self.name}"


def _without_choices(condition):
    """A condition without its `not(...)` and `any(...)` parts, so that what is left must all hold."""
    return re.sub(r"\b(not|any)\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)", "", condition.replace("any(test)", "test"))


def tokens(text):
    """Each token's text and start. Of comments, only the lines of doc comments are kept."""
    found, at = [], 0
    while token := _TOKEN.search(text, at):
        word, at = token[0], token.end()
        if word == "/*":
            depth = 1
            while depth and (edge := _COMMENT_EDGE.search(text, at)):
                depth, at = depth + (1 if edge[0] == "/*" else -1), edge.end()
        elif not word.startswith("//") or (word.startswith(("///", "//!")) and not word.startswith("////")):
            found.append((word, token.start()))
    return found


@lru_cache(maxsize=256)
def parse(text):
    """The file as an item. It has no children if its brackets do not match."""
    file, found = Item(end=len(text), body=(0, len(text))), tokens(text)
    closers, opened = {}, []
    for at, (word, _) in enumerate(found):
        if word in ("(", "[", "{"):
            opened.append(at)
        elif word in (")", "]", "}"):
            if not opened:
                return file
            closers[opened.pop()] = at
    if not opened:
        _Parser(found, closers).fill(file, 0, len(found), 0)
    return file


class _Parser:
    def __init__(self, found, closers):
        self.words, self.starts, self.closers = [word for word, _ in found], [at for _, at in found], closers

    def fill(self, owner, at, stop, depth):
        """Gives an item the children, inner attributes and inner doc comment that lie between two tokens."""
        words, item = self.words, None
        while at < stop:
            if words[at].startswith("//!"):
                if owner.kind == "file":
                    owner.docs = (owner.docs[0] if owner.docs else self.starts[at], self.end_of(at))
                at += 1
            elif words[at : at + 3] == ["#", "!", "["]:
                owner.attributes.append("".join(words[at + 3 : self.closers[at + 2]]))
                at = self.closers[at + 2] + 1
            elif words[at].startswith("///"):
                item = item or Item(start=self.starts[at])
                item.docs, at = (item.docs[0] if item.docs else self.starts[at], self.end_of(at)), at + 1
            elif words[at : at + 2] == ["#", "["]:
                item = item or Item(start=self.starts[at])
                item.attributes.append("".join(words[at + 2 : self.closers[at + 1]]))
                at = self.closers[at + 1] + 1
            else:
                owner.children.append(item := item or Item(start=self.starts[at]))
                at, item = self.read(item, at, stop, depth), None

    def read(self, item, first, stop, depth):
        """Reads an item from after its attributes, and returns the number of the next token."""
        words, header, at = self.words, [], first
        while at < stop and words[at] != ";":
            if words[at] == "{" and _kind_and_name(header)[0] not in _ENDS_AT_SEMICOLON:
                break
            header.append(words[at])
            at = self.closers.get(at, at) + 1
        item.kind, item.name = _kind_and_name(header)
        last = min(self.closers.get(at, at), stop - 1)
        item.end = self.end_of(last)
        item.code = [word for word in words[first : last + 1] if not word.startswith("//")]
        if at < stop and words[at] == "{":
            item.body = (self.starts[at] + 1, self.starts[last])
            if item.kind in _HOLDS_ITEMS and depth < _DEEPEST:
                self.fill(item, at + 1, last, depth + 1)
        return last + 1

    def end_of(self, at):
        return self.starts[at] + len(self.words[at])


def _kind_and_name(header):
    """`header` holds an item's tokens up to its body, with only the opening bracket of each pair."""
    for at, word in enumerate(header):
        after = header[at + 1 :]
        if word in ("impl", "use"):
            return word, re.sub(r" ?([^\w ]) ?", r"\1", " ".join(after).partition(" where ")[0])
        if word in ("if", "else"):
            return "branch", word
        if word == "!":
            return "macro", header[at - 1] if at else ""
        if word in _NAMED and not (word == "const" and after[:1] in (["fn"], ["unsafe"], ["async"], ["extern"])):
            return word, next((name for name in after if name not in ("!", "mut")), "")
    return "", ""


def walk(owner, around=()):
    """Each item outside the test-only ones, those included, with the items around it."""
    for item in owner.children:
        yield item, around
        if not item.is_test_only:
            yield from walk(item, (*around, item))


def test_items(file):
    """The test-only items by their regions' names. One that stands in for product code in tests is none."""
    found = []
    for item, around in walk(file):
        siblings = (around[-1] if around else file).children
        if item.is_test_only and not any(_stands_in(item, other) for other in siblings):
            found.append((_path(item, around), item))
    return _numbered(found)


def _stands_in(item, other):
    return "cfg(not(test))" in other.attributes and other.label == item.label


def documented(text):
    """The items whose doc comments hold an example that is run, with the items around them, by their regions' names."""
    file = parse(text)
    items = [(DOC + "file", (file, ()))]
    items += [(DOC + _path(*each), each) for each in walk(file) if not each[0].is_test_only]
    named = _numbered(items).items()
    return {name: each for name, each in named if each[0].docs and examples(text[slice(*each[0].docs)])}


def examples(comment):
    """The code blocks of a doc comment that rustdoc runs. Each is its tags, and its lines by their numbers from 0."""
    found, fence = [], ""
    for number, line in enumerate(comment.split("\n") if "```" in comment or "~~~" in comment else ()):
        if not (doc := re.match(r"\s*//[/!] ?(.*)", line.rstrip("\r"))):
            continue
        edge = re.fullmatch(r"\s*(`{3,}|~{3,})([^`]*)", doc[1])
        if not fence and edge:
            fence, tags, lines = edge[1], re.findall(r"[\w-]+", edge[2]), {}
            if all(map(_RUN_TAGS.fullmatch, tags)):
                found.append((tags, lines))
        elif fence and edge and edge[1].startswith(fence) and not edge[2].strip():
            fence = ""
        elif fence:
            lines[number] = doc[1]
    return found


def _path(item, around):
    return " > ".join(each.label for each in (*around, item))


def _numbered(pairs):
    seen, found = Counter(), {}
    for name, value in pairs:
        seen[name] += 1
        found[name if seen[name] == 1 else f"{name} #{seen[name]}"] = value
    return found


def find(text):
    """The lines of each region by name, counted from 0. One that shares a line with other code is left out."""
    spans = {name: (item.start, item.end) for name, item in test_items(parse(text)).items()}
    spans |= {name: item.docs for name, (item, _) in documented(text).items()}
    found = {}
    for name, span in spans.items():
        if lines := _whole_lines(text, *span):
            found[name] = range(text.count("\n", 0, lines[0]), text.count("\n", 0, lines[1] - 1) + 1)
    return found


def _whole_lines(text, start, end):
    """The span widened to whole lines, or None if other code stands on them."""
    first = text.rfind("\n", 0, start) + 1
    rest = re.compile(r"[ \t\r]*(//[^\n]*)?(\n|\Z)").match(text, end)
    return (first, rest.end()) if rest and not text[first:start].strip() else None


def restore(text, regions):
    """Puts each region in the place of the one of its name, or else adds it. One with no place is left out."""
    file = parse(text)
    tests, edits = test_items(file), []
    items = _numbered([("file", file), *((_path(*each), each[0]) for each in walk(file) if not each[0].is_test_only)])
    for name, region in regions.items():
        if name.startswith(DOC):
            item = items.get(name.removeprefix(DOC))
            span = item and (item.docs or (item.start, item.start))
        else:
            span = name in tests and (tests[name].start, tests[name].end)
        if span and span[0] == span[1]:
            edits.append(_insertion(text, span[0], region))
        elif span:
            lines = _whole_lines(text, *span)
            edits.append((*lines, _ended(region, text[lines[1] :])) if lines else (*span, f"\n{region}\n"))
        elif not name.startswith(DOC) and (owner := items.get(name.rpartition(" > ")[0] or "file")):
            edits += _addition(text, owner, region)
    for start, end, new in sorted(edits, key=lambda edit: edit[:2])[::-1]:
        text = text[:start] + new + text[end:]
    return text


def _ended(region, rest):
    return region if region.endswith("\n") or not rest else f"{region}\n"


def _insertion(text, at, region):
    """The edit that puts whole lines before an offset."""
    first = text.rfind("\n", 0, at) + 1
    if text[first:at].strip():
        return at, at, "\n" + _ended(region, "\n")
    return first, first, _ended(region, "\n")


def _addition(text, owner, region):
    """The edit, if one is needed, that adds a test-only item to a module or an `impl`."""
    new = next(iter(parse(region).children), None)
    if not (new and owner.body) or any(_provides(other, new) for other in owner.children):
        return []
    # A macro must be declared before it is used.
    if owner.children and (new.kind == "macro_rules" or "macro_use" in new.attributes):
        return [_insertion(text, owner.children[0].start, _ended(region, "\n") + "\n")]
    return [_insertion(text, owner.body[1], "\n" + region)]


def _provides(other, new):
    """Whether the product still has a helper or an import that the change has made test-only."""
    if other.is_test_only or new.holds_tests or new.kind in ("impl", "macro", "mod") or other.kind != new.kind:
        return False
    return new.code[-2] in other.code and new.code[-2].isidentifier() if new.kind == "use" else other.name == new.name
