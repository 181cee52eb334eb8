"""How examples are cut from Go tests."""

from pathlib import Path

from swestream_tui.ecosystems.examples import ExampleSyntax

SYNTAX = ExampleSyntax(query=Path(__file__).with_name("examples.scm"), unused_is_error=True)
