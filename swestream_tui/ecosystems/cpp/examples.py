"""How examples are cut from GoogleTest, Catch2 and doctest tests."""

import re
from pathlib import Path

from swestream_tui.ecosystems.examples import ExampleSyntax

_CASE = re.compile(r'\b(?:DOCTEST_|CATCH_)?(?:TEST_CASE|SCENARIO)(?=\s*\(\s*")')
_SECTION = re.compile(r'\b(?:DOCTEST_|CATCH_)?(?:SUBCASE|SECTION|GIVEN)(?=\s*\(\s*")')


def _for_parser(text: str) -> str:
    """`MACRO("title") {...}` is not C++, so each such macro becomes a keyword that takes a condition and a block."""
    text = _CASE.sub(lambda macro: "switch".ljust(len(macro[0])), text)
    return _SECTION.sub(lambda macro: "while".ljust(len(macro[0])), text)


SYNTAX = ExampleSyntax(query=Path(__file__).with_name("examples.scm"), for_parser=_for_parser)
