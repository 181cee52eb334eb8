"""What an ecosystem supplies so that examples can be cut from its tests."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True, kw_only=True)
class ExampleSyntax:
    query: Path
    """The query that reads a test file. `analysis/examples/source.py` lists what it may capture."""
    binding: str = ""
    """The statement that sets a parameter of a test, with the fields `name` and `value`."""
    plain_test: str = ""
    """What stands in place of a `@each.marker` in a test that has no parameters."""
    plain_checks: Mapping[str, str] = field(default_factory=dict)
    """For an assertion's name, the same check without the test framework. The fields are its arguments."""
    fixture_files: tuple[str, ...] = ()
    """The names of the files whose fixtures reach the tests in their folder and below."""
    fixtures: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    """For a fixture of the test framework, the import and the statement by which a user would make the same thing."""
    comment: str = "//"
    show: str = "{}"
    """How a user's code shows a value that is not that of a call."""
    throws: str = "throw"
    """What code does with an error, in the language's own word."""
    expected_first: bool = False
    """Whether the usual assertion of equality takes the expected value first."""
    zero: Callable[[str], str] = lambda kind: ""
    """For a type, the value of a field that a struct's literal leaves out. It is empty if that is not known."""
    unused_is_error: bool = False
    """Whether a variable that is never read fails the build."""
    for_parser: Callable[[str], str] = str
    """Respells what the grammar cannot parse. Every byte must keep its place."""
