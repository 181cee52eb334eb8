"""The examples that are cut from tests in each language, and the probes that run them."""

import ast
from textwrap import dedent

import pytest

from swestream_tui import ecosystems
from swestream_tui.ecosystems.parsing import SyntaxTree
from tests.statements.described import WRONG, Described


@pytest.fixture
def cut(history):
    """Lines that start with `+` are those that the change adds."""

    def cut(language, path, text, *tests, base=(), new=(), message=WRONG):
        rows = dedent(text).lstrip("\n").splitlines(keepends=True)
        old = "".join(row[1:] if row[0] == " " else row for row in rows if row[0] != "+")
        merged = "".join(row[1:] if row[0] in " +" else row for row in rows)
        source = f"src/sums.{path.rpartition('.')[2]}"
        before, after = {path: old, source: "\n", **dict(base)}, {path: merged, source: "a;\n", **dict(new)}
        found = Described(history, before, after, dict.fromkeys(tests, message), language=language)
        syntax = ecosystems.for_language(language).examples
        for name, probed in found.sources.items():
            assert not SyntaxTree(ecosystems.grammar_of(name), syntax.for_parser(probed), syntax.query).root.has_error
            if language == "python":
                ast.parse(probed)
        return found

    return cut


def bodies(found):
    return [cut.body for cut in found.cuts]


def test_only_the_new_check_and_what_it_needs_is_kept(cut):
    text = """
     import os
     from sums import Shelf, mean, total

     def test_shelf(shelf, tmp_path):
         '''The cause is the cache.'''
         other = Shelf()
         assert mean(other) == 0
         shelf.add(tmp_path)  # It forgets to count.
         note = '''one
         two'''
    +    assert total(shelf, note) == 1, "the cache is stale"
         assert os.sep
    """
    conftest = "import pytest\nfrom sums import Shelf\n\n@pytest.fixture\ndef shelf():\n    return Shelf(size=2)\n"
    found = cut("python", "tests/test_a.py", text, "tests/test_a.py::test_shelf", base={"tests/conftest.py": conftest})
    [example] = found.cuts
    assert example.body == "shelf.add(tmp_path)\nnote = '''one\n    two'''\nassert total(shelf, note) == 1"
    assert (example.context[0], example.context[-1]) == ("from sums import Shelf, total", "shelf = Shelf(size=2)")
    assert example.probe.id == "tests/test_a.py::test_shelf_example1"


def test_each_new_row_of_a_parametrised_test_is_a_case(cut):
    text = """
     import pytest
     ROWS = [
         ([1], 1),
    +    pytest.param([], 0, id="empty"),
    +    ([2, 3], 5),
     ]

     @pytest.mark.parametrize("values, wanted", ROWS)
     def test_total(values, wanted, capsys):
         assert total(values) == wanted
    """
    found = cut("python", "tests/test_a.py", text, "tests/test_a.py::test_total[empty]")
    assert sorted(bodies(found)) == [
        "values = [2, 3]\nwanted = 5\n\nassert total(values) == wanted",
        "values = []\nwanted = 0\n\nassert total(values) == wanted",
    ]
    assert "def test_total_example1(capsys):" in found.sources["tests/test_a.py"]


def test_an_inherited_unittest_reads_as_plain_code_for_each_class(cut):
    text = """
     class Checks:
         def setUp(self):
             self.shelf = self.Kind()

    +    def test_total(self):
    +        self.assertEqual(total(self.shelf) or 1, 2)
    """
    heirs = "from . import Checks\n\nclass TestA(Checks):\n    Kind = list\n\nclass TestB(Checks):\n    Kind = set\n"
    tests = [f"tests/test_a.py::Test{name}::test_total" for name in "AB"]
    found = cut("python", "tests/__init__.py", text, *tests, base={"tests/test_a.py": heirs})
    assert set(bodies(found)) == {"assert (total(shelf) or 1) == 2"}
    assert [each.context for each in found.cuts] == [(f"Kind = {kind}", "shelf = Kind()") for kind in ("list", "set")]
    assert "Likewise with `Kind = set`" in found.text


def test_a_data_file_that_comes_with_the_tests_is_shown(cut):
    text = """
     @pytest.mark.parametrize("name", os.listdir("."))
     def test_file(name):
         assert total(read(name)) == 0
    """
    found = cut(
        "python", "tests/test_a.py", text, "tests/test_a.py::test_file[odd.txt]", new={"tests/odd.txt": "1 -1\n"}
    )
    assert "With this in `tests/odd.txt`:\n\n```\n1 -1\n```" in found.text
    assert 'read("odd.txt")' in found.text


def test_javascript_keeps_the_set_up_of_the_suite_and_binds_rows(cut):
    text = """
     import { mean, total } from '../src/sums'
     describe('sums', () => {
       let shelf
       beforeEach(() => { shelf = [] })
    +  it.each([[1, 2], [3, 6]])('doubles %i', (value, wanted) => {
    +    expect(total(shelf, value)).toBe(wanted)
    +  })
     })
    """
    found = cut(
        "javascript", "test/a.test.js", text, "test/a.test.js::sums > doubles 1", "test/a.test.js::sums > doubles 3"
    )
    first = found.cuts[0]
    assert first.body == "const value = 1;\nconst wanted = 2;\n\nexpect(total(shelf, value)).toBe(wanted)"
    assert first.context == ("import { total } from '../src/sums'", "let shelf", "shelf = []")
    assert (first.probe.id, found.task.kept_back) == ("test/a.test.js::sums > example 1", 1)


@pytest.mark.parametrize(
    "opening, title, closing",
    [
        ("for (const row of rows) {", "JSON.stringify(row.given) + ' is summed'", "}"),
        ("rows.forEach((row) => {", "`${row.given} is summed`", "})"),
        ("rows.forEach(row => {", "row.title", "})"),
    ],
)
@pytest.mark.parametrize("language, path", [("javascript", "test/a.test.js"), ("typescript", "test/a.test.ts")])
def test_a_loop_that_declares_tests_gives_an_example_for_each_new_row(cut, language, path, opening, title, closing):
    text = f"""
     describe('sums', () => {{
       test('nothing', () => {{ expect(total([])).toBe(0) }})
       const rows = [
         {{ given: [1], wanted: 1 }},
    +    {{ given: [-2], wanted: -2 }},
       ]
       {opening}
         const {{ wanted }} = row
         test({title}, () => {{
           expect(total(row.given)).toBe(wanted)
         }})
       {closing}
     }})
    """
    found = cut(language, path, text, f"{path}::sums > [-2] is summed")
    [example] = found.cuts
    row = "const row = { given: [-2], wanted: -2 };"
    assert example.body == f"{row}\n\nconst {{ wanted }} = row\nexpect(total(row.given)).toBe(wanted)"
    assert (example.context, example.probe.id) == ((), f"{path}::sums > example 1")
    assert found.sources[path].index('test("example 1"') < found.sources[path].index(opening)


def test_a_nested_tape_test_loses_its_messages_and_only_its_probe_is_ended(cut):
    text = """
     test('sums', function (t) {
       t.test('totals', function (st) {
         st.equal(total([1]), 1, 'one value');
    +    st.deepEqual(
    +      parts([]),
    +      [],
    +      'the fast path is skipped'
    +    );
         st.end();
       });
     });
    """
    found = cut("javascript", "test/a.js", text, "test/a.js::sums > totals")
    [example] = found.cuts
    assert example.body == "st.deepEqual(\n  parts([]),\n  []\n);"
    assert "st.end();" in example.probe.code and example.probe.id == "test/a.js::sums > example 1"


def test_typescript_checks_that_differ_only_in_what_they_expect_stay_together(cut):
    text = """
    +test('report', async () => {
    +  const text: string = await report([1])
    +  expect(text).toContain('total')
    +  expect(text).toContain('mean')
    +})
    """
    [example] = cut("typescript", "test/a.test.ts", text, "test/a.test.ts::report").cuts
    assert "'total'" in example.body and "'mean'" in example.body
    assert example.probe is None


def test_a_go_table_gives_one_case_for_each_new_row(cut):
    text = """
     package sums

     func TestTotal(t *testing.T) {
         unrelated := 1
         use(unrelated)
         tests := []struct{ in, want int }{
             {1, 1},
    +        {2, 4}, // It overflowed.
    +        {3, 6},
         }
         for _, tc := range tests {
             if got := Total(tc.in); got != tc.want {
                 t.Errorf("got %d", got)
             }
         }
     }
    """
    found = cut("go", "sums_test.go", text, "example.invalid/sums::TestTotal", message="sums_test.go:13: got 2")
    assert [body.partition("\nfor ")[0] for body in bodies(found)] == [
        f"tests := []struct{{ in, want int }}{{\n    {row},\n}}" for row in ("{2, 4}", "{3, 6}")
    ]
    assert found.cuts[0].probe.id == "example.invalid/sums::TestTotal_example1"


def test_a_go_loop_over_what_a_call_returns_is_no_table(cut):
    text = """
     package sums

    +func TestAll(t *testing.T) {
    +    for _, each := range All() {
    +        if each != 1 {
    +            t.Fail()
    +        }
    +    }
    +}
    """
    [body] = bodies(cut("go", "sums_test.go", text, "example.invalid/sums::TestAll"))
    assert body.startswith("for _, each := range All() {")


def test_java_says_what_a_test_expects_to_be_thrown_and_binds_values(cut):
    text = """
     class SumsTest {
         private final Sums sums = new Sums();
    +    @Test(expected = ArithmeticException.class)
    +    public void empty() { sums.mean(); }
    +    @ParameterizedTest
    +    @ValueSource(ints = {1, 2})
    +    void each(int value) { assertEquals(value, sums.total(value)); }
     }
    """
    found = cut("java", "src/test/java/SumsTest.java", text, "SumsTest#empty", "SumsTest#each[1]")
    assert bodies(found)[:2] == [
        "sums.mean();\n// should throw ArithmeticException",
        "int value = 1;\n\nassertEquals(value, sums.total(value));",
    ]
    assert found.cuts[0].context == ("private final Sums sums = new Sums();",)


def test_java_takes_only_the_new_row_of_a_method_source(cut):
    text = """
     class SumsTest {
         static Stream<Arguments> rows() {
             list.add(Arguments.of("1", 1));
    +        list.add(Arguments.of("-2", -2));
             return list.stream();
         }
         @ParameterizedTest(name = "{0}")
         @MethodSource("rows")
         void each(final String text, int wanted) { assertEquals(wanted, Sums.total(text)); }
     }
    """
    found = cut("java", "src/test/java/SumsTest.java", text, "SumsTest#each[2]")
    assert bodies(found) == ['final String text = "-2";\nint wanted = -2;\n\nassertEquals(wanted, Sums.total(text));']
    assert "MethodSource" not in found.cuts[0].probe.code and "each_example1()" in found.cuts[0].probe.code


def test_a_doctest_case_with_decorators_is_found(cut):
    text = """
    +TEST_CASE("sums of floats" * test_suite("sums") * timeout(1)) {
    +  CHECK(total(1.5f) == 1.5f);
    +}
    """
    assert bodies(cut("cpp", "test/a.cpp", text, "test/a.cpp::sums of floats")) == ["CHECK(total(1.5f) == 1.5f);"]


def test_a_cpp_section_is_cut_with_the_set_up_that_it_uses(cut):
    text = """
     TEST_CASE("sums") {
       Shelf shelf;
       int other = 1;
       SUBCASE("old") { CHECK(other == 1); }
    +  SUBCASE("new") {
    +    CHECK(shelf.total(1) == 2);
    +    CHECK(shelf.total(2) == 4);
    +  }
     }
    """
    found = cut("cpp", "test/sums_test.cpp", text, "test/sums_test.cpp::sums")
    assert bodies(found) == ["Shelf shelf;\nCHECK(shelf.total(1) == 2);", "Shelf shelf;\nCHECK(shelf.total(2) == 4);"]
    assert 'TEST_CASE("example 1") {' in found.sources["test/sums_test.cpp"]


def test_a_test_whose_rows_cannot_be_bound_is_shown_with_their_source(cut):
    text = """
     class SumsTest {
    +    static Stream<Arguments> rows() { return pairs(1, 2); }
    +    @ParameterizedTest
    +    @MethodSource("rows")
    +    void doublesIt(int value, int wanted) { assertEquals(wanted, Sums.total(value)); }
     }
    """
    found = cut("java", "src/test/java/SumsTest.java", text, "SumsTest#doublesIt[1]")
    assert "pairs(1, 2)" in found.text and '@MethodSource("rows")\nvoid test_example(int value' in found.text
    assert (found.cuts, found.failed()) == ([], {})


def test_a_test_that_takes_what_it_wants_from_unnamed_data_is_not_shown(cut):
    text = """
    +def test_all():
    +    for given, wanted in load_cases():
    +        assert total(given) == wanted
    """
    found = cut("python", "tests/test_a.py", text, "tests/test_a.py::test_all", new={"tests/cases/odd.txt": "1 -1\n"})
    assert "reads data" in found.failed()["fairness"]


@pytest.mark.parametrize("first, is_shown", [("1 1", True), ("1 2", False)], ids=["added", "altered"])
def test_cases_that_are_only_added_to_a_data_file_are_their_own_example(cut, first, is_shown):
    base, new = {"tests/sums.txt": "1 1\n"}, {"tests/sums.txt": f"{first}\n5 -5 0\n"}
    found = cut("python", "tests/test_a.py", "declare_tests()\n", "tests/test_a.py::test_sums_2", base=base, new=new)
    assert ("in the notation of `tests/sums.txt`:\n\n```\n5 -5 0\n```" in found.text) is is_shown
    assert (not found.failed()) is is_shown


@pytest.mark.parametrize("lines, is_shown", [(100, True), (130, False)])
def test_a_long_example_is_shown_where_there_is_no_other(cut, lines, is_shown):
    text = "+def test_long():\n+    rows = [\n" + "+        1,\n" * lines + "+    ]\n+    assert total(rows) == 7\n"
    found = cut("python", "tests/test_a.py", text, "tests/test_a.py::test_long")
    assert ("total(rows)  # should be 7" in found.text) is is_shown


STOPWATCHES = {
    "python": (
        "tests/test_a.py",
        "def test_sum():",
        "start = time.monotonic()",
        "assert time.monotonic() - start < 1",
        "",
    ),
    "javascript": (
        "test/a.js",
        "it('test_sum', () => {",
        "const t = Date.now();",
        "assert(Date.now() - t < 9);",
        "});",
    ),
    "typescript": ("a.test.ts", "it('test_sum', () => {", "const t = timeMs();", "assert(timeMs() - t < 9);", "});"),
    "go": ("a_test.go", "func Test_sum(t *testing.T) {", "start := time.Now()", "check(t, time.Since(start) < 9)", "}"),
}


@pytest.mark.parametrize("language", STOPWATCHES)
def test_no_reward_rests_on_a_test_that_times_code(cut, language):
    path, head, start, check, end = STOPWATCHES[language]
    test = f"{path}::{'Test_sum' if language == 'go' else 'test_sum'}"
    found = cut(language, path, f"+{head}\n+    {start}\n+    total(9)\n+    {check}\n+{end}\n", test)
    assert "measures how long code takes" in found.failed()["fairness"]


def test_an_old_test_that_times_code_leaves_p2p_unless_its_stopwatch_only_bounds_a_loop(history):
    old = dedent("""
        def seconds(work):
            start = time.perf_counter()
            work()
            return time.perf_counter() - start

        def test_quick():
            assert seconds(total) < 1

        def test_random():
            start = time.time()
            while time.time() - start < 1:
                assert total(random())
    """)
    new = {"tests/test_a.py": "def test_a():\n    assert total(1) == 2\n", "sums.py": "a = 2\n"}
    quick, random = (f"tests/test_old.py::test_{name}" for name in ("quick", "random"))
    base = {"tests/test_old.py": old, "sums.py": "a = 1\n"}
    lists = Described(history, base, new, {"tests/test_a.py::test_a": WRONG}, p2p=(quick, random)).lists
    assert random in lists.p2p and "how long" in lists.dropped[quick]


def test_the_title_names_the_projects_call_and_no_message_gives_a_hint(cut):
    text = """
    +import sums
    +
    +def test_a():
    +    def double(n):
    +        return sums.add(n, n)
    +    assert double(2) == 4
    """
    hint = "AttributeError: test_a.<locals>.double has no attribute 'pls'. Did you mean: 'plus'?"
    found = cut("python", "tests/test_a.py", text, "tests/test_a.py::test_a", message=hint)
    assert found.text.startswith("`sums.add` fails with AttributeError")
    assert "AttributeError: double has no attribute 'pls'\n" in found.text


def test_an_old_test_whose_new_rows_lie_elsewhere_is_not_shown(cut):
    text = """
     describe.each(SUMS)("sums", ({ rows }) => {
       it.each(rows)("adds $given", ({ given, wanted }) => {
         expect(total(given)).toEqual(wanted);
       });
     });
    """
    base, new = ({"test/cases.ts": f"export const SUMS = [{{ rows: [{rows}] }}];\n"} for rows in ("", "{ given: 1 }"))
    found = cut("typescript", "test/a.test.ts", text, "test/a.test.ts::sums > adds 1", base=base, new=new)
    assert "reads data" in found.failed()["fairness"]


def test_what_the_fix_only_imports_is_no_interface_and_a_bare_failure_is_not_quoted(history):
    test = "from decimal import Decimal\n\ndef test_a():\n    assert total(Decimal(1)) == 1\n"
    files = {"tests/test_a.py": test, "sums.py": "from decimal import Decimal\n"}
    text = Described(history, {"sums.py": "\n"}, files, {"tests/test_a.py::test_a": "AssertionError"}).text
    assert "Currently this does not hold." in text and "Interface" not in text


def test_a_new_test_is_shown_whole_however_the_diff_aligns_it_and_with_its_inherited_set_up(cut):
    text = """
     class Base:
         def setUp(self):
             self.shelf = Shelf()

     class TestSums(Base):
    +    def test_new(self):
    +        self.shelf.clear()
             assert total(self.shelf) == 0
    +        assert mean(self.shelf) is None
    """
    [example] = cut("python", "tests/test_a.py", text, "tests/test_a.py::TestSums::test_new").cuts
    assert example.context == ("shelf = Shelf()",)
    assert example.body == "shelf.clear()\nassert total(shelf) == 0\nassert mean(shelf) is None"
