"""How examples are cut from the functions that are a C program's cases."""

import re
from pathlib import Path

from swestream_tui.ecosystems.examples import ExampleSyntax

_NO_CODE = re.compile(r"\bEND_TEST\b|(?<=int )[A-Z_]+(?= +main\b)")


def _for_parser(text: str) -> str:
    """Blanks the macros that stand where C has no place for a word."""
    return _NO_CODE.sub(lambda macro: " " * len(macro[0]), text)


SYNTAX = ExampleSyntax(query=Path(__file__).with_name("examples.scm"), for_parser=_for_parser)
