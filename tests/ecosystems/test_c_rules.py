"""What the rules make of a C repository, without building anything."""

import json
import runpy

import pytest

from swestream_tui import shipped
from swestream_tui.analysis.editable import editable
from swestream_tui.analysis.examples.cutting import cut_tests
from swestream_tui.analysis.examples.sites import TestFiles
from swestream_tui.analysis.outline import outline_of
from swestream_tui.analysis.parsed_change import ParsedChange
from swestream_tui.domain.change import Role
from swestream_tui.domain.outcome import TestRun
from swestream_tui.ecosystems.c import ECOSYSTEM
from swestream_tui.ecosystems.protocol import Unsupported
from swestream_tui.ecosystems.source_tree import SourceTree
from swestream_tui.sources.rules import main_language
from tests.ecosystems.rig import Change

MAIN = "int main(void) { return 0; }\n"
SOURCE = {"Makefile": "", "src/sums.c": "int a;\n", "src/sums.h": "", "src/more.h": "", "tests/sums.c": MAIN}
EDIT = {"src/sums.c": "int b;\n"}


@pytest.fixture
def change(history):
    def make(base=(), edit=EDIT, source=SOURCE):
        history.commit("Start", source | dict(base))
        return Change(history, edit, "c")

    return make


def job(files):
    return json.loads(files["job.json"])


@pytest.mark.parametrize(
    ("more", "language"),
    [
        ({}, "c"),
        ({"package.json": "{}", "tools/a.js": ""}, "c"),
        ({"setup.py": "", "a.py": "", "tests/test_a.py": "", "src/b.c": "", "src/c.c": ""}, "python"),
        ({"CMakeLists.txt": "", "a.cpp": "", "b.cpp": "", "c.cpp": ""}, "cpp"),
    ],
)
def test_headers_and_helper_scripts_do_not_decide_the_language(change, more, language):
    subject = change(more, {"src/sums.h": "int b;\n"}).subject
    assert main_language(subject.change.files, SourceTree(subject.merged)) == language


def test_what_yacc_writes_is_generated(change):
    files = change(edit=dict.fromkeys(("src/parse.y", "src/parse.c", "src/parse.h"), "x")).subject.change.files
    assert [file.role for file in files] == [Role.GENERATED, Role.GENERATED, Role.SOURCE]


CASES = """\
static void test_setup(void) {}
static void check_one(void) {}
static void test_plain(void) { check_one(); }
START_TEST(by_macro) { same(); } END_TEST
TEST unity_like(void) { same(); }
static void test_group(void) { RUN_TEST(unity_like); }
int EXPORTED main(void) {
#ifdef X
    test_setup();
#endif
    test_plain(); tcase_add_test(tc, by_macro); test_group(); test_elsewhere();
}
"""


def test_cases_are_the_functions_that_one_statement_runs(change):
    base = {"tests/sums.c": CASES, "tests/part.c": "void test_elsewhere(void) {}\n", "deps/other/test/a.c": MAIN}
    made = change(base, EDIT | {"tests/sums.c": CASES.replace("{ same(); } END", "{ other(); } END")})
    own = dict.fromkeys(("test_plain", "by_macro", "unity_like"), "tests/sums.c")
    assert job(made.plan.helpers)["cases"] == {"tests/sums.c": own | {"test_elsewhere": "tests/part.c"}}
    assert made.plan.touched == ("tests/sums.c::by_macro",)
    assert ECOSYSTEM.suite(made.subject) == ["tests/part.c", "tests/sums.c"]


def test_the_build_system_that_knows_the_tests_comes_first(change):
    base = {"CMakeLists.txt": "project(a)", "meson.build": "test('a', executable('a', 'tests/edge.c'))"}
    recipes = change(base, EDIT | {"tests/edge.c": MAIN}).recipes
    assert [job(recipe.install.files)["setup"]["system"] for recipe in recipes] == ["meson", "cmake", "meson"]
    assert "tests/edge.c" not in recipes[0].install.files["job.json"]


def test_with_no_build_file_the_reason_says_so(change):
    with pytest.raises(Unsupported, match="no Makefile"):
        _ = change(source={"src/sums.c": ""}).recipes


def test_libraries_are_installed_but_never_the_project_itself(change):
    old = "#include <png.h>\n#include <zlib.h>\n"
    made = change({"src/sums.c": old, "png.h.in": ""}, {"src/sums.c": old + "# include <curl/curl.h>\n"})
    assert "recommends libcurl4-openssl-dev zlib1g-dev\n" in made.recipes[0].layers[-1].script
    assert ECOSYSTEM.new_dependencies(made.subject) == ("libcurl4-openssl-dev",)


def test_a_data_file_brings_its_script_and_two_others(change):
    scripts = {f"tests/{name}test": f'#!/bin/sh\n. "${{0%/*}}/setup"\nrun {name}.cases\n' for name in "abcd"}
    base = {"Makefile.am": f"TESTS = {' '.join(scripts)}\nEXTRA_DIST = tests/tool", "tests/tool": "#!/bin/sh\n"}
    source = {"src/sums.c": "", "tests/setup": "#!/bin/sh\n", **scripts}
    made = change(base, EDIT | {"tests/d.cases": "1\n\n2\n\n3\n"}, source)
    assert ECOSYSTEM.suite(made.subject) == list(scripts)
    assert made.plan.files == ("tests/atest", "tests/btest", "tests/dtest")
    assert job(made.plan.helpers)["data"] == {"tests/dtest": ["tests/d.cases"]}


def test_static_functions_are_private_and_any_function_can_be_emptied():
    text = "static int a(void) { return 1; }\nstruct p b(void) { return x; }\nchar *c(void) { return y; }\n"
    assert [(each.name, each.public) for each in outline_of("a.c", text).declarations] == [
        ("a", False),
        ("b", True),
        ("c", True),
    ]
    file = editable("a.c", text)
    emptied = [file.emptied(function)[0].text.strip() for function in file.functions]
    assert emptied == ["return (int){0};", "return (struct p){0};", "return 0;"]


def test_an_example_is_cut_from_a_case(change, history):
    old = "static void test_total(void)\n{\n    int n[] = {1, 2};\n    assert(total(n, 1) == 1);\n%s}\n"
    made = change({"tests/sums.c": old % ""}, EDIT | {"tests/sums.c": old % "    assert(total(n, 2) == 3);\n"})
    parsed = ParsedChange(made.mirror, made.base, history.git("rev-parse", "HEAD"), made.subject.change)
    [test] = cut_tests(TestFiles(parsed, made.subject.merged, ECOSYSTEM), ["tests/sums.c::test_total"], TestRun())
    assert [cut.body for cut in test.cuts] == ["int n[] = {1, 2};\nassert(total(n, 2) == 3);"]
    assert test.cuts[0].probe.id == "tests/sums.c::test_total_example1"


@pytest.fixture(scope="module")
def lines(tmp_path_factory):
    file = tmp_path_factory.mktemp("reader") / "lines.py"
    file.write_text(shipped.read("sandboxes/c/lines.py"))
    return runpy.run_path(str(file))


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("ok then\n", []),
        (
            "1..3\r\nok\r\nnot ok 2 - b\r\n# got 6\r\nok 3 c # SKIP no db\r\n",
            [("1", "passed", ""), ("b", "failed", "got 6"), ("c", "skipped", "no db")],
        ),
        ("x.c:3:a:PASS\nnoise x.c:9:b:FAIL: Was 6\n", [("a", "passed", "x.c:3:"), ("b", "failed", "x.c:9: Was 6")]),
        (
            "[ RUN      ] a\n6 != 10\n[  FAILED  ] a\n[  FAILED  ] 1 test(s), listed below:\n",
            [("a", "failed", "6 != 10")],
        ),
        (
            "[ok]: a in b (3 ms)\n[err]: c in tests/d.tcl\nExpected 10\n[ignore]: e: large\n",
            [("a in b", "passed", ""), ("c", "failed", "Expected 10"), ("e", "skipped", "large")],
        ),
    ],
)
def test_printed_results_are_read(lines, text, read):
    assert [(line.name, line.outcome, line.message.strip()) for line in lines["read"](text)] == read
    assert not lines["cut_short"](text)


@pytest.mark.parametrize("text", ["1..2\nok 1\n", "1..1\nok 1\nBail out!\n", "[ok]: a\n[exception]: no server\n"])
def test_a_runner_that_stopped_early_is_noticed(lines, text):
    assert lines["cut_short"](text)
