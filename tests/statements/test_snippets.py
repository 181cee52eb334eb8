"""Examples as their readers see them: assertions become comments, and values go where they are used."""

from textwrap import dedent

import pytest

from swestream_tui import ecosystems
from swestream_tui.analysis.examples import source
from swestream_tui.analysis.examples.cutting import Cut
from swestream_tui.analysis.examples.failures import Failure
from swestream_tui.analysis.examples.results import miss_of
from swestream_tui.analysis.examples.snippets import snippet_of

PATHS = {"python": "a.py", "javascript": "a.js", "typescript": "a.ts", "go": "a.go", "java": "A.java", "cpp": "a.cpp"}


def snippet(language, body, context=(), parameters=0, failing=""):
    path = PATHS[language]
    file = source.TestFile(path, "", (), ecosystems.grammar_of(path), ecosystems.for_language(language).examples)
    return snippet_of(file, Cut("", context, dedent(body).strip(), 0, "", (), (), parameters=parameters), failing)


@pytest.mark.parametrize(
    "language, check, shown",
    [
        ("python", "assert total([]) == 0", "total([])  # should be 0"),
        ("python", "assert 0 != total(rows)", "total(rows)  # should not be 0"),
        ("python", "assert total(a) == total(b)", "total(a)  # should equal total(b)"),
        ("python", "assert 'x' not in report()", "report()  # should not contain 'x'"),
        ("python", "assert mean([]) is not None", "mean([])  # should not be None"),
        ("python", "assert not shelf.is_full", "shelf.is_full  # should be false"),
        ("python", "with pytest.warns(Old):\n    mean([])", "mean([])  # should warn with Old"),
        ("python", "assert 1 < total() < 3", "1 < total() < 3  # should be true"),
        ("python", "assert isinstance(mean([1]), float)", "mean([1])  # should be an instance of float"),
        ("python", "with pytest.raises(KeyError):\n    mean([])", "mean([])  # should raise KeyError"),
        (
            "python",
            "with pytest.raises(KeyError, match='none'):\n    mean([])",
            "mean([])  # should raise KeyError with a message that matches 'none'",
        ),
        (
            "python",
            "for n in range(3):\n    assert total(n) >= n",
            "for n in range(3):\n    total(n)  # should be at least n",
        ),
        ("javascript", "expect(total([])).toBe(0);", "total([]); // should be 0"),
        ("javascript", "expect(parts()).not.toEqual(other)", "parts() // should not equal other"),
        ("javascript", "st.deepEqual(\n  parts([]),\n  {\n    a: [],\n  }\n);", "parts([]); // should be { a: [] }"),
        ("javascript", "t.notOk(full(shelf));", "full(shelf); // should be false"),
        ("javascript", "assert(total() === 1)", "total() // should be 1"),
        ("javascript", "total().should.equal(1)", "total() // should be 1"),
        ("javascript", "expect(mean()).to.be.undefined", "mean() // should be undefined"),
        ("javascript", "st['throws'](function () { mean([]); }, RangeError);", "mean([]); // should throw RangeError"),
        ("javascript", "assert.doesNotThrow(() => mean([]))", "mean([]) // should not throw"),
        ("typescript", "await expect(load(1)).resolves.toEqual([1])", "await load(1) // should be [1]"),
        ("typescript", "await expect(load(1)).rejects.toThrow(Gone)", "await load(1) // should throw Gone"),
        ("java", "assertEquals(0, sums.total());", "sums.total(); // should be 0"),
        ("java", 'assertEquals("why", List.of(1), sums.parts());', "sums.parts(); // should equal List.of(1)"),
        ("java", "assertThat(shelf.size).isEqualTo(2);", "System.out.println(shelf.size); // should be 2"),
        ("java", 'assertNull(sums.mean(), "why");', "sums.mean(); // should be null"),
        ("java", "assertThrows(Gone.class, () -> sums.mean());", "sums.mean(); // should throw Gone"),
        ("cpp", "CHECK(total(1) == 2);", "total(1); // should be 2"),
        ("cpp", "EXPECT_NE(0, total(1));", "total(1); // should not be 0"),
        ("cpp", "REQUIRE_THROWS_AS(mean(), sums::gone);", "mean(); // should throw sums::gone"),
        ("cpp", "CHECK_NOTHROW(mean());", "mean(); // should not throw"),
        ("go", "require.Equal(t, 4, Total(2))", "Total(2) // should be 4"),
        ("go", "assert.NoError(t, err)", "fmt.Println(err) // should be nil"),
        ("go", 'if got := Total(2); got != 4 {\n\tt.Errorf("got %d", got)\n}', "Total(2) // should be 4"),
        ("go", "if !reflect.DeepEqual(want, got) {\n\tt.Fail()\n}", "fmt.Println(got) // should equal want"),
    ],
)
def test_an_assertion_becomes_a_comment(language, check, shown):
    found = snippet(language, check)
    assert (found.body, found.has_checks) == (shown, False)


@pytest.mark.parametrize(
    "language, check",
    [
        ("python", "assert report() == '''one\n  two '''"),
        ("python", "with pytest.raises(KeyError) as caught:\n    mean([])"),
        ("python", "pytest.raises(KeyError, mean, [])"),
        ("python", "check_total([1], 1)"),
        ("javascript", "expect(mean([1, 2])).toBeCloseTo(1.5, 2)"),
        ("javascript", "expect(mean).toThrow()"),
        ("javascript", "load(() => { expect(1).toBe(2); done() })"),
        ("java", "assertEquals(1.5, sums.mean(), 0.01);"),
        ("java", 'assertEquals("a", name, "b");'),
        ("go", "if a != 1 && b != 2 {\n\tt.Fail()\n}"),
    ],
)
def test_what_a_comment_would_not_tell_exactly_stays_as_it_was_run(language, check):
    found = snippet(language, check)
    assert (found.body, found.has_checks) == (check, True)


def test_the_import_that_only_the_assertion_needed_goes():
    found = snippet("python", "with pytest.raises(KeyError):\n    mean([])", ("import pytest", "from sums import mean"))
    assert found.context == ("from sums import mean",)


@pytest.mark.parametrize(
    "language, body, parameters, shown",
    [
        ("python", "a = [1]\nb = 1\nwhy = 'x'\n\nassert total(a) == b", 3, "total([1])  # should be 1"),
        ("python", "a = []\n\nfill(a)\nassert a == [1]", 1, "a = []\nfill(a)\na  # should be [1]"),
        ("python", "a = 1\n\nassert cells(f'{a};') == [a]", 1, "a = 1\ncells(f'{a};')  # should be [a]"),
        ("python", "a = 1\n\na = a + 1\nassert total(a=a) == 2", 1, "a = 1\na = a + 1\ntotal(a=a)  # should be 2"),
        ("python", "a = 1\n\nn = total()\nassert a == n", 1, "n = total()\nn  # should be 1"),
        ("python", "a = 1 + 1\n\nassert total(a * 2) == 4", 1, "a = 1 + 1\ntotal(a * 2)  # should be 4"),
        ("python", "for a, b in [('x', 1)]:\n    assert size(a) == b", 0, "size('x')  # should be 1"),
        ("javascript", "const a = 1;\n\nexpect(f({ a })).toBe(2)", 1, "const a = 1;\nf({ a }) // should be 2"),
        (
            "typescript",
            "const row = { given: [-2], wanted: -2 };\n\nconst { wanted } = row\nexpect(total(row.given)).toBe(wanted)",
            1,
            "total([-2]) // should be -2",
        ),
        (
            "java",
            'String a = "1";\nlong b = 1;\n\nassertTrue(has(a, b));',
            2,
            'long b = 1;\nhas("1", b); // should be true',
        ),
    ],
)
def test_a_parameter_goes_where_it_is_used_if_that_means_the_same(language, body, parameters, shown):
    assert snippet(language, body, parameters=parameters).body == shown


@pytest.mark.parametrize(
    "row, shown",
    [
        ('{name: "none", text: "", fails: true}', 'got, err := Parse("")\nfmt.Println(err) // should not be nil'),
        (
            '{"one", "1", 1, false}',
            'got, err := Parse("1")\nfmt.Println(err) // should be nil\nfmt.Println(got) // should be 1',
        ),
    ],
)
def test_a_go_table_of_one_row_is_written_out(row, shown):
    body = f"""
        tests := []struct {{
            name, text string
            want int
            fails bool
        }}{{
            {row},
        }}
        for _, tc := range tests {{
            tc := tc
            t.Run(tc.name, func(t *testing.T) {{
                got, err := Parse(tc.text)
                if tc.fails && err == nil {{
                    t.Fatal("no error")
                }} else if !tc.fails && err != nil {{
                    t.Fatal(err)
                }}
                if tc.fails {{
                    return
                }}
                if got != tc.want {{
                    t.Errorf("got %d", got)
                }}
            }})
        }}
    """
    assert snippet("go", body).body == shown


@pytest.mark.parametrize(
    "language, check, message, value",
    [
        ("python", "assert total() == 1", "assert 2 == 1\n +  where 2 = total()", "2"),
        ("python", "assert 1 == total()", "assert 1 == 2", "2"),
        ("python", "assert report() == 'a'", "assert 'b...' == 'a'\nleft: 'bbbb'\nright: 'a'", "'bbbb'"),
        ("python", "assert report() == 'a'", "assert 'b == c' == 'a'", ""),
        ("javascript", "t.equal(total(), 1)", "Error: should be equal\nexpected: 1\nactual: 2", "2"),
        ("javascript", "t.equal(1, total())", "Error: should be equal\nexpected: 2\nactual: 1", "2"),
        ("java", "assertEquals(1, total());", "AssertionFailedError: expected: <1> but was: <2>", "2"),
        ("java", 'assertEquals("ab", name());', "ComparisonFailure: expected:<a[b]> but was:<a[c]>", ""),
        ("cpp", "CHECK(total() == 1);", "CHECK( total() == 1 ) is NOT correct!\n  values: CHECK( 2 == 1 )", "2"),
        ("go", 'if n := Total(); n != 1 {\n\tt.Errorf("wanted %d, got %d", 1, n)\n}', "wanted 1, got 2", "2"),
    ],
)
def test_the_value_before_the_fix_is_read_from_the_subjects_side(language, check, message, value):
    assert miss_of(snippet(language, check), Failure(text=message)).value == value


def test_a_value_that_the_runner_shortened_is_not_given_as_the_result():
    found = snippet("python", "assert text() == 'abcdef'")
    assert miss_of(found, Failure(text="assert 'ab...yz' == 'abcdef'")).value == ""


def test_a_failure_that_could_belong_to_either_wish_is_tied_to_neither():
    found = snippet("python", "assert total() == 1\nassert mean() == 1")
    assert miss_of(found, Failure(text="assert 2 == 1")) is None
    assert miss_of(found, Failure(text="assert 2 == 1", line="assert mean() == 1")).wish.subject == "mean()"


def test_go_loses_the_guards_that_hold_and_says_what_should_panic():
    guarded = "shelf, err := Open()\nif err != nil {\n\tt.Fatal(err)\n}\nif shelf.Size() != 1 {\n\tt.Fail()\n}"
    assert snippet("go", guarded, failing="t.Fail()").body == "shelf, _ := Open()\nshelf.Size() // should be 1"
    assert "fmt.Println(err) // should be nil" in snippet("go", guarded, failing="t.Fatal(err)").body
    recovering = "defer func() {\n\tif recover() == nil {\n\t\tt.Fail()\n\t}\n}()\nMean(nil)"
    assert snippet("go", recovering).body == "Mean(nil) // should panic"
