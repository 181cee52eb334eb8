"""How examples are cut from Rust tests."""

import re
from pathlib import Path

from swestream_tui.ecosystems.examples import ExampleSyntax
from swestream_tui.ecosystems.rust import items

_ATTRIBUTE = r'#\[(?:"(?:\\.|[^"\\])*"|[^"\[\]]|\[[^\]]*\])*+\]'
_HEADER = re.compile(rf"(?m)^[ \t]*((?:{_ATTRIBUTE}\s*+(?://.*\s*+)*+)++)(?=(?:pub(?:\(\w+\))? )?(?:async )?fn )")
_TEST = re.compile(r"#\[(\w+::)*test[](]")
_PANICS = re.compile(r'#\[should_(?:panic\s*\(\s*expected\s*=\s*("(?:\\.|[^"\\])*")|(panic))')
_ITEM = re.compile(rf"(?m)^[ \t]*((?:{_ATTRIBUTE}\s*+)++)(?:pub(?:\(\w+\))? )?(?=(?:struct|enum) )")
_CALL = re.compile(r"\b(?!(?:\w*matches|json|quote|parse_quote|cfg|stringify|macro_rules|if)\b)\w+!(?=\()")


def _for_parser(text: str) -> str:
    """The grammar leaves a macro's arguments unparsed, and an item's attributes outside the item.

    So a macro's call becomes a function's, and attributes become modifiers. It works on bytes, to keep their places.
    """
    text = _without_product(text.encode().decode("latin-1"))
    # Only at the top of a file does the grammar take a function's call for an item.
    inner = (chain[-1] for chain in items.descendants(items.parse(text)) if len(chain) > 1)
    kept = {text.index("!", item.start) + 1 for item in inner if item.kind == "macro"}
    text = _HEADER.sub(_as_modifiers, text)
    text = _ITEM.sub(lambda found: _respelt(found, "pub".ljust(len(found[0]) - _margin(found))), text)
    text = _CALL.sub(lambda found: found[0] if found.end() in kept else found[0][:-1] + " ", text)
    return text.replace("vec![", "&   [").encode("latin-1").decode(errors="replace")


def _without_product(text: str) -> str:
    """Where tests stand under `#[cfg(test)]`, the rest is the product. No example may show it, since it is fixed."""
    chains = list(items.descendants(items.parse(text)))
    if not any(item.is_test_only and item.holds_tests and _is_conditional(item) for *_, item in chains):
        return text
    for *around, item in chains:
        if not (any(each.is_test_only for each in (*around, item)) or item.holds_tests or item.kind == "use"):
            text = text[: item.start] + re.sub(r"[^\n]", " ", text[item.start : item.end]) + text[item.end :]
    return text


def _is_conditional(item: items.Item) -> bool:
    return any(re.match(r"cfg\(.*\btest\b", each) for each in item.attributes)


def _as_modifiers(header: re.Match[str]) -> str:
    """A test becomes a `default fn`, or an `extern "..." fn` whose string is the panic that it expects."""
    if not _TEST.search(header[1]):
        return header[0]
    new = "default".ljust(len(header[1]))
    if panics := _PANICS.search(header[1]):
        start, end = panics.span(panics.lastindex or 0)
        new = "extern".ljust(start) + '"'.ljust(end - start - 1, "x") + '"'
    return _respelt(header, new.ljust(len(header[1])))


def _margin(found: re.Match[str]) -> int:
    return found.start(1) - found.start()


def _respelt(found: re.Match[str], new: str) -> str:
    """The match with new text after its margin. Line breaks stay, unless a word now stands there."""
    pairs = zip(found[0][_margin(found) :], new, strict=True)
    return found[0][: _margin(found)] + "".join(old if (old, char) == ("\n", " ") else char for old, char in pairs)


SYNTAX = ExampleSyntax(query=Path(__file__).with_name("examples.scm"), for_parser=_for_parser)
