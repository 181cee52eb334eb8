"""The patches that the controls and the strength measure try, in each language and with no sandbox."""

import pytest

from swestream_tui.analysis.editable import editable
from swestream_tui.analysis.gutting import gutted_solutions
from swestream_tui.analysis.inert import code_hunks, inert_part
from swestream_tui.analysis.mutants import broken, mutants
from swestream_tui.analysis.references import References
from swestream_tui.domain.change import Role
from swestream_tui.domain.evidence import MutantKind
from swestream_tui.domain.patch import diff_of, files_of
from swestream_tui.ecosystems.source_tree import SourceTree
from swestream_tui.experiments.audit import find_traces
from tests.checks.samples import PYTHON, SAMPLES
from tests.checks.studied import Studied

each_language = pytest.mark.parametrize("sample", SAMPLES.values(), ids=SAMPLES)
GAP = "\n" * 9


def applied(history, study, patch):
    """The files that a patch changes, after git has applied it to base."""
    history.git("checkout", "-qf", study.base)
    history.git("apply", "--whitespace=nowarn", stdin=patch)
    return {file.path: (history.path / file.path).read_bytes().decode() for file in files_of(patch)}


def parses(files):
    for path, text in files.items():
        if path.endswith(".py"):
            compile(text, path, "exec")
    return not any(editable(path, text).has_errors for path, text in files.items())


def gutted(study, f2p, failures=""):
    return gutted_solutions(study, References(study, [r"(^|/)tests?/", r"_test\.go$"]), [f2p], failures)


@each_language
def test_w24_mutants_of_every_kind_apply_parse_and_repeat(history, sample):
    study = Studied(history, sample.base, sample.files()).study
    found = list(mutants(study, "seed"))
    kinds = set(MutantKind) if editable(sample.path, "").snippets.nothing else set(MutantKind) - {MutantKind.RETURN}
    assert {mutant.kind for mutant, _ in found} == kinds
    assert found[1][0].kind is MutantKind.NEIGHBOUR and found[1][0].line < min(study.sources[0].added) - 1
    assert all(mutant.line in study.sources[0].added for mutant, _ in found if mutant is not found[1][0])
    assert all(parses(applied(history, study, study.change.fix + patch)) for _, patch in found)
    assert found == list(mutants(study, "seed"))
    assert parses({sample.helper_path: broken(editable(sample.helper_path, sample.helper))})


@each_language
def test_w14_a_helper_among_the_source_is_gutted_in_three_ways(history, sample):
    study = Studied(history, sample.base, sample.files()).study
    solutions = gutted(study, sample.f2p)
    assert len(solutions) == 3
    for [file] in solutions:
        assert (file.path, file.can_restore, file.asserts) == (sample.helper_path, True, True)
        assert parses(applied(history, study, file.patch))


@pytest.mark.parametrize(
    "language, path, user",
    [
        ("python", "shelf/audit.py", "from . import (\n    kit,\n)\n"),
        ("javascript", "lib/audit.js", 'module.exports = require("./kit.js");\n'),
        ("go", "audit.go", 'package shelf\n\nimport "example.com/shelf/kit"\n\nvar A = kit.IsSame(1, 1)\n'),
        ("java", "src/main/java/shelf/Audit.java", "package shelf;\n\nclass Audit { int a = Kit.left(1); }\n"),
        ("cpp", "src/audit.cpp", '#include "../include/kit.h"\n'),
    ],
)
def test_w14_a_helper_that_the_product_uses_cannot_be_put_back(history, language, path, user):
    sample = SAMPLES[language]
    solutions = gutted(Studied(history, sample.base | {path: user}, sample.files()).study, sample.f2p)
    assert solutions and not any(file.can_restore for solution in solutions for file in solution)


def test_w14_a_public_module_with_tests_of_its_own_is_product_code(history):
    test = "from shelf.show import is_empty\n\n\ndef test_a():\n    assert is_empty(A)\n"
    base = {"shelf/a.py": "A = 1\n", "shelf/show.py": "def is_empty(a):\n    return not a\n", "tests/test_show.py": ""}
    study = Studied(history, base, {"shelf/a.py": "A = 0\n", "tests/test_a.py": test}).study
    [[file]] = gutted(study, "tests/test_a.py::test_a")
    assert (file.path, file.can_restore) == ("shelf/show.py", False)


def test_w14_a_helper_whose_value_is_needed_only_loses_its_assertion(history):
    study = Studied(history, PYTHON.base, PYTHON.files()).study
    [text] = applied(history, study, gutted(study, PYTHON.f2p)[0][0].patch).values()
    assert text.endswith("def left(result):\n    pass\n    return result\n")


def test_w14_a_helper_that_the_fix_adds_is_gutted_as_the_fix_has_it(history):
    helper = {PYTHON.helper_path: "def assert_same(got, want):\n    assert got == want\n"}
    study = Studied(history, PYTHON.files("OLD"), PYTHON.files() | helper).study
    [[file]] = gutted(study, PYTHON.f2p)
    assert not file.can_restore and "    return\n    assert" in applied(history, study, file.patch)[file.path]


def test_w14_a_helper_is_found_by_the_place_of_the_failure(history):
    base = {"a.py": "A = 1\n", "deep.py": "def probe(a):\n    assert a == 2\n", "tests/test_a.py": ""}
    study = Studied(history, base, {"a.py": "A = 2\n", "tests/test_a.py": "def test_a(rig):\n    rig()\n"}).study
    assert not gutted(study, "tests/test_a.py::test_a")
    assert gutted(study, "tests/test_a.py::test_a", "AssertionError\nat deep.py:2")[0][0].path == "deep.py"


@pytest.mark.parametrize(
    "path, version, comment, code",
    [
        ("a.py", '__version__ = "1.0.N"', '"""Text N."""', "MIN_VERSION = N"),
        ("a.py", "version_info = (1, 0, N)", "# Text N.", "from b import cN"),
        ("a.js", "export const VERSION = '1.0.N';", "/* Text N. */", "let a = N;"),
        ("a.go", 'const Version = "v1.0.N"', "// Text N.", "//go:embed N.txt"),
        ("A.java", 'public static final String VERSION = "1.N";', "/** Text N. */", "int a = N;"),
        ("a.h", "#define A_VERSION_PATCH N", "// Text N.", "int a = N;"),
    ],
)
def test_w2_the_inert_part_has_documentation_comments_and_versions(history, path, version, comment, code):
    def files(inert, rest):
        text = f"{comment}\n\n{version}\n".replace("N.", f"{inert}.")
        text = text[::-1].replace("N", inert, 1)[::-1] + code[::-1].replace("N", rest, 1)[::-1] + "\n"
        return {path: text, "CHANGES.md": inert, "VERSION": inert, "setup.cfg": inert, "table.json": rest}

    study = Studied(history, files("1", "1"), files("2", "2")).study
    assert applied(history, study, inert_part(study)) | {"table.json": "1"} == files("2", "1")


@pytest.mark.parametrize(
    "path, old, new, code",
    [
        (
            "a.py",
            "def f(a, b=1):\n    c = a\n",
            "def f(\n    a: int,\n    b: int = 1,\n) -> None:\n    c: int = a\n",
            "x",
        ),
        ("a.py", "", "if t.TYPE_CHECKING:\n    A = int | str\n", "x"),
        ("a.ts", "function f(a) { g(a); }\n", "type A = 1;\nfunction f<T>(a: T): void { g(a as A); }\n", "x"),
        ("A.java", "class A { void f() {} }\n", "class A { @Override void f() {} }\n", "int x"),
    ],
)
def test_w12_annotations_are_neither_left_out_nor_mutated(history, path, old, new, code):
    study = Studied(history, {path: f"{old}{GAP}{code} = 1;\n"}, {path: f"{new}{GAP}{code} = 2;\n"}).study
    [hunk] = code_hunks(study)
    assert "x = 2" in hunk.text
    assert {mutant.old for mutant, _ in mutants(study, "") if mutant.kind != "neighbour"} == {f"{code} = 2;"}


def test_w22_a_fix_that_only_removes_lines_has_mutants(history):
    old = "def f(a):\n    a += 1\n    return a * 2\n"
    study = Studied(history, {"a.py": old}, {"a.py": old.replace("    a += 1\n", "")}).study
    assert "return a / 2" in [mutant.new for mutant, _ in mutants(study, "")]


@pytest.mark.parametrize("project", [{"CMakeLists.txt": "", "src/b.cpp": ""}, {"go.mod": "", "b.go": ""}])
def test_w22_c_files_are_audited_and_counted(history, project):
    code = "int count_of_things(int given) {{\n  return given_count_of_things(given) + {};\n}}\n"
    study = Studied(history, project | {"src/a.c": code.format(1)}, {"src/a.c": code.format(2)}).study
    assert [trace.path for trace in find_traces(study) if trace.added] == ["src/a.c"]
    assert len(code_hunks(study)) == 1 and list(mutants(study, ""))


@pytest.mark.parametrize("path, old", [('ä "b".py', "a\r\nb"), ("a.py", "\ufeffa\n")])
def test_a_diff_applies_whatever_the_name_and_the_line_ends(history, path, old):
    history.commit("Start", {path: old})
    patch = diff_of(path, old, f"{old}c")
    history.git("apply", stdin=patch)
    assert next(files_of(patch)).path == path and (history.path / path).read_bytes() == f"{old}c".encode()


@pytest.mark.parametrize(
    "path, reader, product, is_expectation",
    [
        ("docs/help.txt", 'ROOT / "docs" / "help.txt"', "# See docs/help.txt", True),
        ("examples/a.out", 'glob("../examples/*.out")', "", True),
        ("examples/cases/a.json", 'listdir("examples/cases")', "", True),
        ("pkg/wide.expected", 'f"pkg/{name}.expected"', "", True),
        ("README.md", 'open("README.md")', "", True),
        ("docs/guide.md", 'tmp / "docs"', "", False),
        ("docs/help.txt", 'tmp / "help.txt"', "", False),
        ("pkg/words.json", '"pkg/words.json"', 'load("words.json")', False),
        ("pkg/data/en.json", '"pkg/data/en.json"', 'load(f"{language}.json")', False),
        ("pkg/words.json", 'patch("pkg")', "", False),
        ("bin/tool", 'run("bin/tool")', "", False),
    ],
)
def test_w4_what_only_tests_read_travels_with_them(history, path, reader, product, is_expectation):
    base = {"pkg/a.py": f"{product}\n", "tests/test_a.py": f"{reader}\n", path: "old\n"}
    studied = Studied(history, base, {"pkg/a.py": f"{product}\nA = 1\n", path: "new\n"})
    assert studied.change.paths(Role.TEST) == ([path] if is_expectation else [])
    assert path in [file.path for file in files_of(studied.change.test_patch if is_expectation else studied.change.fix)]
    merged = studied.study.merged
    assert SourceTree(merged).expectations(merged.paths) == studied.change.paths(Role.TEST)
