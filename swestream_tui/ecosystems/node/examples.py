"""How examples are cut from JavaScript and TypeScript tests."""

from pathlib import Path

from swestream_tui.ecosystems.examples import ExampleSyntax

SYNTAX = ExampleSyntax(query=Path(__file__).with_name("examples.scm"), binding="const {name} = {value};")
