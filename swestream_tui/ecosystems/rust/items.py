"""The items of a Rust file, read by the parser that the grader uses to put tests back."""

import runpy
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

from swestream_tui import shipped
from swestream_tui.domain.patch import lines_of
from swestream_tui.ecosystems.regions import RegionFinder

_PATH = "sandboxes/rust/regions.py"
_SCRIPT = runpy.run_path(str(shipped.ROOT / _PATH))


class Item(Protocol):
    """The script's own class, which explains the fields."""

    kind: str
    name: str
    start: int
    end: int
    attributes: list[str]
    code: list[str]
    docs: tuple[int, ...]
    body: tuple[int, ...]
    children: list["Item"]
    is_test: bool
    is_test_only: bool
    holds_tests: bool


class Example(NamedTuple):
    """A code block of a doc comment that rustdoc runs."""

    items: tuple[Item, ...]
    """The item that it documents, after those around it."""
    text: str
    """With its fences."""


def parse(text: str) -> Item:
    file: Item = _SCRIPT["parse"](text)
    return file


def descendants(owner: Item, around: tuple[Item, ...] = ()) -> Iterator[tuple[Item, ...]]:
    """Each item inside one, after those between the two."""
    for item in owner.children:
        yield (*around, item)
        yield from descendants(item, (*around, item))


def test_regions(text: str) -> dict[str, str]:
    """The text of each test-only item, by its region's name."""
    return {name: region for name, region in FINDER.texts(text).items() if not name.startswith(_SCRIPT["DOC"])}


def examples(text: str) -> Iterator[Example]:
    for item, around in _SCRIPT["documented"](text).values():
        for tags, lines in _SCRIPT["examples"](text[slice(*item.docs)]):
            yield Example((*around, item), "\n".join([f"~~~~~~{','.join(tags)}", *lines.values(), "~~~~~~"]))


def same_code(path: str, old: str, new: str) -> bool:
    """Tests do not count, nor does the comma that a formatter adds to a list which it wraps."""
    return _product_code(old) == _product_code(new)


def _product_code(text: str) -> Sequence[str]:
    tests = [range(item.start, item.end) for item in _SCRIPT["test_items"](parse(text)).values()]
    words = [word for word, at in _SCRIPT["tokens"](text) if word[:2] != "//" and not any(at in each for each in tests)]
    return [word for word, after in zip(words, [*words[1:], ""], strict=False) if word != "," or after not in ")]}"]


def _as_code(region: str) -> str:
    """A doc comment becomes the code of its examples, line for line. Any other region is code already."""
    lines = lines_of(region)
    if not lines or not lines[-1].lstrip().startswith(("///", "//!")):
        return region
    code = {number: line for _, block in _SCRIPT["examples"](region) for number, line in block.items()}
    # A line that starts with `#` is hidden from readers, and compiled all the same.
    return "".join(f"{code.get(number, '').strip().removeprefix('# ')}\n" for number in range(len(lines)))


FINDER = RegionFinder(script=_PATH, marker="", tested_files=lambda snapshot: lambda path: True, as_code=_as_code)
