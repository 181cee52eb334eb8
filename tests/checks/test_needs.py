"""G1: what the hidden tests take from the fix, in each language."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from swestream_tui.analysis.inert import code_hunks
from swestream_tui.analysis.outline import outline_of
from swestream_tui.domain.recipe import TestPlan
from swestream_tui.grading.restored import restored_note
from tests.checks.studied import Studied
from tests.support.history import History

PYTHON = '''\
import os


class Shelf:
    def __init__(self, size{size}):
        self.size = size

    def take(self, name):
        """Gives a book{doc}."""
{take}        return os.fspath(name)
{more}'''
PYTHON_OLD = PYTHON.format(size="", doc="", take="", more="")
PYTHON_NEW = PYTHON.format(
    size=", *, strict=False",
    doc=", such as 'the long goodbye'",
    take='        if not name:\n            raise KeyError(f"No book is called {name!r} on " "this shelf")\n',
    more="""
    def titles(self, limit: int = 3) -> list[str]:  # A remark.
        result = _sorted_titles(self)
        return result


def _sorted_titles(shelf):
    return []


def unused():
    return "never looked at"
""",
)
PYTHON_TEST = """\
import os, pytest
from shelf import Shelf, _sorted_titles
from shelf.labels import label

def test_new():
    result = Shelf(2, strict=True).titles()
    assert result == _sorted_titles(None) and os.fspath("the long goodbye") and label
    with pytest.raises(KeyError, match=r"No book is called '.*'"):
        Shelf(2).take("")
"""
JAVA = "package shelf;\n\npublic class Shelf {{\n    public int take(int n) {{ return n; }}\n{}}}\n"
JAVA_MORE = """\
    /** Takes some. */
    public int take(int n, boolean strict) { throw new IllegalStateException("The shelf is empty: " + n); }
    int weight() { return 1; }
    public enum Side { LEFT, RIGHT }
    @Override public String toString() { return ""; }
"""
JAVA_TEST = """\
package shelf;
class ShelfTest { void testNew() {
    check("The shelf is empty: 1", new Shelf().take(1, true), new Shelf().weight(), Shelf.Side.LEFT); } }
"""
GO = "package shelf\n\ntype Shelf struct {{\n\tSize int\n{}}}\n\nfunc Open(size int{}) *Shelf {{ return nil }}\n{}"
GO_MORE = """
var ErrFull = errors.New("shelf is full")

func (s *Shelf) Take(n int) (int, error) { return weigh(n), nil }

func weigh(n int) int { return n }
"""
GO_TEST = """\
package shelf

func TestNew(t *testing.T) {
\t_, err := (&Shelf{Strict: true}).Take(weigh(1))
\tcheck(err == ErrFull, Open(1, "oak"))
}
"""
CPP = "namespace shelf {{\nclass Shelf {{\npublic:\n  int size() const;\n{}}};\n{}}}\n"
CPP_MORE = (
    "  template <typename T> const T &take(const std::string &name) const { return T(); }\n",
    "enum class Side { left, right };\nnamespace detail {\ninline int weigh(int n) { return n; }\n}\n",
)
CPP_TEST = 'TEST(Shelf, New) { check(s.take<int>("a"), shelf::Side::left, shelf::detail::weigh(1)); }\n'
SCRIPT = "export function take(name{}) {{\n{}  return name;\n}}\n{}"
SCRIPT_MORE = (
    ", options",
    "  if (options.ignore_case) throw new Error(`Cannot find ${name} on the shelf`);\n",
    "export const titles = (limit) => [];\nShelf.prototype.weigh = function (unit) { return 1; };\n",
)
SCRIPT_TEST = """\
import { take, titles } from '../src/shelf';
import labels from '../src/labels';
it('new', () => {
  expect(() => take('a', { ignore_case: true })).toThrow(/Cannot find a on the shelf/);
  expect(titles(1), shelf.weigh(), labels);
});
"""
SCRIPT_LINES = [
    "In `src/shelf.{0}`: `export function take(name, options)`",
    "In `src/shelf.{0}`: `export const titles = (limit) =>`",
    "In `src/shelf.{0}`: `Shelf.prototype.weigh = function (unit)`",
    "A new module `src/labels.{0}`",
    "In `src/shelf.{0}`: an option or property named `ignore_case`",
    "The text `Cannot find ${{name}} on the shelf`",
]


def script(suffix):
    files = {
        f"src/shelf.{suffix}": SCRIPT.format(*SCRIPT_MORE),
        f"src/labels.{suffix}": "export default 1;\n",
        f"test/shelf.test.{suffix}": SCRIPT_TEST,
    }
    return {f"src/shelf.{suffix}": SCRIPT.format("", "", "")}, files, [n.format(suffix) for n in SCRIPT_LINES], []


CASES = {
    "python": (
        {"shelf/__init__.py": PYTHON_OLD},
        {"shelf/__init__.py": PYTHON_NEW, "shelf/labels.py": "label = 1\n", "tests/test_shelf.py": PYTHON_TEST},
        [
            "In `Shelf` of `shelf/__init__.py`: `def __init__(self, size, *, strict=False)`",
            "In `Shelf` of `shelf/__init__.py`: `def titles(self, limit: int = 3) -> list[str]`",
            "In `shelf/labels.py`: `label`",
            "A new module `shelf/labels.py`",
            "Signal the new case with `KeyError`",
            "The text `No book is called {name!r} on this shelf`",
        ],
        ["_sorted_titles"],
    ),
    "javascript": script("js"),
    "typescript": script("ts"),
    "go": (
        {"shelf.go": GO.format("", "", "")},
        {"shelf.go": GO.format("\tStrict bool\n", ", wood string", GO_MORE), "shelf_test.go": GO_TEST},
        [
            "In `Shelf` of `shelf.go`: `Strict bool`",
            "In `shelf.go`: `func Open(size int, wood string) *Shelf`",
            "In `shelf.go`: `ErrFull`",
            "In `Shelf` of `shelf.go`: `func (s *Shelf) Take(n int) (int, error)`",
        ],
        ["weigh"],
    ),
    "java": (
        {"src/main/java/shelf/Shelf.java": JAVA.format("")},
        {"src/main/java/shelf/Shelf.java": JAVA.format(JAVA_MORE), "src/test/java/shelf/ShelfTest.java": JAVA_TEST},
        [
            "In `Shelf` of `src/main/java/shelf/Shelf.java`: `public int take(int n, boolean strict)`",
            "In `Shelf` of `src/main/java/shelf/Shelf.java`: `public enum Side`",
            "In `Side` of `src/main/java/shelf/Shelf.java`: `LEFT`",
            "The text `The shelf is empty: {n}`",
        ],
        ["weight"],
    ),
    "c": (
        {"shelf.c": "int size;\n"},
        {
            "shelf.c": "int size;\nstatic int weigh(void) { return 1; }\nchar *shelf_take(int n) { return 0; }\n",
            "tests/shelf.c": '#include "../shelf.c"\nint main(void) { return shelf_take(weigh()) != 0; }\n',
        },
        ["In `shelf.c`: `char *shelf_take(int n)`"],
        ["weigh"],
    ),
    "cpp": (
        {"include/shelf.hpp": CPP.format("", "")},
        {"include/shelf.hpp": CPP.format(*CPP_MORE), "test/test_shelf.cpp": CPP_TEST},
        [
            "In `Shelf` of `include/shelf.hpp`: `template <typename T> const T &take(const std::string &name) const`",
            "In `shelf` of `include/shelf.hpp`: `enum class Side`",
            "In `Side` of `include/shelf.hpp`: `left`",
        ],
        ["weigh"],
    ),
}


@pytest.mark.parametrize("language", CASES)
def test_public_needs_are_given_and_private_ones_are_not(history, language):
    base, files, public, private = CASES[language]
    studied = Studied(history, base, files, loads=False)
    assert [need.line for need in studied.needs if need.public] == public
    assert [need.text for need in studied.needs if not need.public] == private
    text, _ = studied.composed()
    assert all(f"- {line}" in text for line in public)
    assert "fairness" in studied.failed("Mend the shelf.")
    assert ("fairness" in studied.failed(text)) == bool(private)
    assert "fairness" not in studied.failed(f"{text} {' '.join(private)}")
    assert "statement_leak" not in studied.failed(text)


def test_an_inherited_name_is_no_need_unless_the_tests_missed_it(tmp_path):
    base = {"shelf.py": "class Base:\n    def close(self): pass\n\nclass Shelf(Base):\n    size = 1\n"}
    files = {"shelf.py": base["shelf.py"] + "    def close(self): return 1\n", "test_shelf.py": "Shelf().close()\n"}
    assert not Studied(History(tmp_path / "a"), base, files).needs
    missed = Studied(History(tmp_path / "b"), base, files, output="AttributeError: 'Shelf' has no attribute 'close'")
    assert [need.text for need in missed.needs] == ["close"]


def test_a_format_a_value_and_a_dependency_are_needs(history):
    fix = 'def row(a, b, mode):\n    return f"{a}|{b};" if mode == "piped" else a\n'
    files = {"rows.py": fix, "test_rows.py": 'assert row("x", "y", "piped") == "x|y;"\n'}
    studied = Studied(history, {"rows.py": "def row(a, b, mode):\n    return a\n"}, files, dependencies=("tabulate",))
    assert [need.line for need in studied.needs] == [
        "The format `{a}|{b};`",
        "The value `piped`",
        "The package `tabulate` is installed, and may be used.",
    ]


def test_a_message_that_is_joined_from_parts_is_given_whole_and_once(history):
    fix = (
        'def check(most, rows):\n    raise OSError("Too many rows (at most " + most + ") in the table " + name(rows))\n'
    )
    files = {"rows.py": fix, "test_rows.py": 'assert message == "Too many rows (at most 6) in the table t"\n'}
    text, _ = Studied(history, {"rows.py": "def check(most, rows):\n    pass\n"}, files).composed()
    assert text.split("\n\n")[-1] == "- The text `Too many rows (at most {most}) in the table {...}`"


@pytest.mark.parametrize(("call", "needed"), [("span(1, float)", ["kind"]), ("span(1)", [])])
def test_a_new_parameter_is_a_need_if_a_test_reaches_it_by_position(history, call, needed):
    files = {"spans.py": "def span(unit, kind=int, **more):\n    pass\n", "test_spans.py": f"{call}\n"}
    studied = Studied(history, {"spans.py": "def span(unit, **more):\n    pass\n"}, files)
    assert [need.text for need in studied.needs] == needed


def test_a_long_text_that_the_tests_hold_whole_is_not_given_away(history):
    text = " ".join(f"word{number}" for number in range(80))
    files = {"page.py": f'PAGE = "{text}"\n', "test_page.py": f'assert page.PAGE == "{text}"\n'}
    studied = Studied(history, {"page.py": 'PAGE = ""\n'}, files)
    assert "word7" not in studied.composed()[0]
    assert "fairness" in studied.failed(studied.composed()[0])


def test_only_hunks_that_change_code_count_for_strength(history):
    parts = ["import os{}\n", 'def a():\n    """One.{}"""\n', "def b():\n    return 1{}\n", "X = 1{}\n"]
    gap = "\n" + "".join(f"# {number}\n" for number in range(9))
    old, new = (gap.join(map(str.format, parts, ends)) for ends in ([""] * 4, [", re", " Two.", " + 1", "  # Why."]))
    studied = Studied(history, {"a.py": old}, {"a.py": new, "README.md": "New\n"})
    [hunk] = code_hunks(studied.study)
    assert "+    return 1 + 1" in hunk.text
    assert studied.change.fix.split("\n")[hunk.line - 1] == hunk.text.partition("\n")[0]


def test_a_fix_to_a_file_that_the_grader_puts_back_is_named(history):
    change = Studied(history, {"a.py": ""}, {"a.py": "A = 1\n", "tox.ini": "[pytest]\n", "tests/a.ini": "1\n"}).change
    assert "the fix changes tox.ini" in restored_note(change, TestPlan("", {}, (r"\.ini$",)))
    assert not restored_note(change, TestPlan("", {}, (r"^tests/",)))


SOURCES = [PYTHON_NEW, SCRIPT_TEST, SCRIPT_MORE[2], GO_MORE, JAVA_MORE, *CPP_MORE]
FRAGMENTS = [part for source in SOURCES for part in source.split(" ")] + ["é", "\0", "\r\n", "::", "export {}"]


@given(st.lists(st.sampled_from(FRAGMENTS), max_size=60).map(" ".join))
def test_broken_code_still_has_an_outline(text):
    for suffix in ("py", "js", "ts", "tsx", "go", "java", "cpp"):
        rows = text.split("\n")
        assert all(name.text in rows[name.line - 1] for name in outline_of(f"__init__.{suffix}", text).names)


def test_an_error_that_a_test_catches_and_names_is_a_need(history):
    test = "try:\n    check()\nexcept KeyError as error:\n    assert error\n"
    files = {"rows.py": "def check():\n    raise KeyError\n", "test_rows.py": test}
    studied = Studied(history, {"rows.py": "def check():\n    pass\n"}, files)
    assert [need.text for need in studied.needs] == ["KeyError"]


@pytest.mark.parametrize(
    ("suffix", "code", "test"),
    [
        ("py", "def {}():\n    return 1\n", "from cli import {}\n"),
        ("js", "export function {}() {{ return 1; }}\n", "import {{ {} }} from '../cli.js';\n"),
    ],
)
@pytest.mark.parametrize("name", ["start", "_start"])
def test_a_name_that_tests_import_from_the_file_that_it_moved_to_is_a_need(history, suffix, code, test, name):
    base = {f"shelf.{suffix}": code.format(name)}
    files = {f"shelf.{suffix}": "\n", f"cli.{suffix}": code.format(name), f"test/test_cli.{suffix}": test.format(name)}
    assert {need.text for need in Studied(history, base, files, loads=False).needs} == {"cli", name}


@pytest.mark.parametrize(
    ("source", "test", "head", "alias", "function", "use"),
    [
        (
            "a.h",
            "test_a.c",
            "",
            "typedef int (*Writer)(double n);",
            "void install(Writer w);",
            "void f() { install(g); }",
        ),
        (
            "a.go",
            "a_test.go",
            "package a\n",
            "type Writer func(n int)",
            "func Install(w Writer) {}",
            "var _ = Install(g)",
        ),
    ],
)
def test_a_new_type_in_a_needed_signature_is_given_too(history, source, test, head, alias, function, use):
    files = {source: f"{head}{alias}\n{function}\n{alias.replace('Writer', 'Other')}\n", test: f"{head}{use}\n"}
    text, _ = Studied(history, {source: f"{head}\n"}, files).composed()
    assert alias.rstrip(";") in text and "Other" not in text, text
