"""How examples are cut from Go tests."""

import re
from pathlib import Path

from swestream_tui.ecosystems.examples import ExampleSyntax

_ZEROS = {
    "string": '""',
    "bool": "false",
    r"u?int\d*|float\d+|byte|rune|time\.Duration": "0",
    r"error|any|(\*|\[\]|map\[|func\(|interface\b).*": "nil",
}


def _zero(kind: str) -> str:
    return next((zero for pattern, zero in _ZEROS.items() if re.fullmatch(pattern, kind, re.DOTALL)), "")


SYNTAX = ExampleSyntax(
    query=Path(__file__).with_name("examples.scm"),
    binding="{name} := {value}",
    show="fmt.Println({})",
    throws="panic",
    expected_first=True,
    zero=_zero,
    unused_is_error=True,
)
