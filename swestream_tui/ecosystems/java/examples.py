"""How examples are cut from JUnit and TestNG tests."""

from pathlib import Path

from swestream_tui.ecosystems.examples import ExampleSyntax

SYNTAX = ExampleSyntax(
    query=Path(__file__).with_name("examples.scm"),
    binding="{name} = {value};",
    plain_test="@org.junit.jupiter.api.Test",
    show="System.out.println({})",
    expected_first=True,
)
