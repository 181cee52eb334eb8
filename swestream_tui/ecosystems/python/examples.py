"""How examples are cut from pytest and unittest tests."""

from pathlib import Path

from swestream_tui.ecosystems.examples import ExampleSyntax

SYNTAX = ExampleSyntax(
    query=Path(__file__).with_name("examples.scm"),
    binding="{name} = {value}",
    plain_checks={
        "assertEqual": "assert {0} == {1}",
        "assertNotEqual": "assert {0} != {1}",
        "assertTrue": "assert {0}",
        "assertFalse": "assert not {0}",
        "assertIs": "assert {0} is {1}",
        "assertIsNot": "assert {0} is not {1}",
        "assertIsNone": "assert {0} is None",
        "assertIsNotNone": "assert {0} is not None",
        "assertIn": "assert {0} in {1}",
        "assertNotIn": "assert {0} not in {1}",
        "assertIsInstance": "assert isinstance({0}, {1})",
        "assertLess": "assert {0} < {1}",
        "assertGreater": "assert {0} > {1}",
    },
    fixture_files=("conftest.py",),
    fixtures={
        "tmp_path": ("import pathlib, tempfile", "tmp_path = pathlib.Path(tempfile.mkdtemp())"),
        "monkeypatch": ("import pytest", "monkeypatch = pytest.MonkeyPatch()"),
    },
    comment="#",
    throws="raise",
)
