"""What every language's grammar and queries must withstand."""

import subprocess
import sys

import pytest

from swestream_tui import ecosystems
from swestream_tui.analysis.outline import outline_of
from swestream_tui.ecosystems import parsing
from swestream_tui.ecosystems.cpp import syntax as cpp
from swestream_tui.ecosystems.go import syntax as go
from swestream_tui.ecosystems.java import syntax as java
from swestream_tui.ecosystems.node import syntax as node
from swestream_tui.ecosystems.python import syntax as python
from swestream_tui.ecosystems.roles import language_of

CURLY = ("if (a) { f(); }", " else if (a) { f(); }", " else { last(); }")
TESTS = {
    "a.py": ("def test_a():\n    %s\n", ("if a: f()", "\n    elif a: f()", "\n    else: last()")),
    "a.js": ("it('a', () => { %s })", CURLY),
    "a.ts": ("it('a', () => { %s })", CURLY),
    "a.go": ("package a\nfunc TestA(t *testing.T) { %s }\n", CURLY),
    "A.java": ("class A { void a() { %s } }", CURLY),
    "a.cpp": ("TEST(A, a) { %s }", CURLY),
}


def same_code(path, old, new):
    return ecosystems.for_language(language_of(path)).same_code(path, old, new)


def branching(path, branches):
    template, (first, middle, last) = TESTS[path]
    return template % (first + middle * branches + last)


def changed_tests(path, old, new):
    match language_of(path):
        case "python":
            return python.changed_functions(old, new)
        case "java":
            return java.changed_methods(old, new)
        case "cpp":
            return cpp.changed_cases(old, new)
        case "go":
            return [name for name, code in go.tests(new).items() if code != go.tests(old)[name]]
    return [test for test in node.tests(new) if test not in node.tests(old)]


@pytest.mark.parametrize("path", TESTS)
def test_y6_three_hundred_branches_are_read_to_the_last(path):
    old = branching(path, 300)
    spaced, altered = old.replace("last()", "last( )"), old.replace("last", "other")
    assert same_code(path, old, spaced) and not same_code(path, old, altered)
    assert not changed_tests(path, old, spaced) and len(changed_tests(path, old, altered)) == 1
    assert outline_of(path, old).names[-1].text == "last"


@pytest.mark.parametrize("path", TESTS)
def test_a_change_is_seen_at_any_depth(path):
    old = branching(path, 0).replace("last()", "(" * 3000 + "last()" + ")" * 3000)
    assert not same_code(path, old, old.replace("last", "other"))
    assert outline_of(path, old).code


@pytest.mark.parametrize("limit", ["LONGEST", "MOST_SECONDS"])
@pytest.mark.parametrize("path", TESTS)
def test_a_file_that_is_too_long_or_too_slow_to_parse_is_data(monkeypatch, path, limit):
    monkeypatch.setattr(parsing, limit, -1)
    old = branching(path, 50)
    assert not outline_of.__wrapped__(path, old).grammar
    assert same_code(path, old, old) and not same_code(path, old, old.replace("last", "other"))


def test_text_is_whole_across_the_pieces_that_the_parser_reads():
    texts = ["é€😀" * length for length in (1, 113, 114, 700)]
    outline = outline_of("a.py", "".join(f'näme = "{text}"\n' for text in texts))
    assert [literal.text for literal in outline.literals] == texts
    assert [each.header for each in outline.declarations] == ["näme"] * 4


def test_a_cpp_case_is_found_after_code_that_the_grammar_cannot_read():
    text = """
        void guarded() { __try { f(); } __except (1) {} }
        BEGIN_THINGS TEMPLATE_THING(int, unsigned long)
        TEST_CASE("first // of two", "[a]") { CHECK_THROWS_AS(f(), const Error &); }
        /* TEST_CASE("remark") { } */
        CATCH_TEMPLATE_TEST_CASE("second", "[b]", int, float) { f(); }
    """
    assert cpp.changed_cases("", text) == ["first // of two", "second"]


def test_node_imports_are_what_a_file_loads():
    text = """
        import a from './a'; import type { B } from './b'; export * from './c'; export type { D } from './d';
        import e = require('./e'); const f = <F>require('./f'), g = await import('./g'); jest.requireActual('./h');
        const i = "import i from './i'"; // require('./j')
    """
    assert node.imports(text) == ("./a", "./c", "./e", "./f", "./g", "./h")


@pytest.mark.parametrize(
    ("path", "text", "private"),
    [
        ("a.py", "def shown(): _local = 1\ndef _hidden(): pass\n", {"_local", "_hidden"}),
        ("a.ts", "export class A { shown() {} private hidden() {} }", {"hidden"}),
        ("a.go", "package a\nfunc Shown() {}\nfunc (a *A) hidden() { local := 1 }\n", {"hidden"}),
        ("A.java", "public class A { public int shown; private static int hidden() {} }", {"hidden"}),
        ("a.hpp", "int shown();\nnamespace detail { int hidden(); }", {"hidden"}),
    ],
)
def test_each_language_says_which_names_are_private(path, text, private):
    assert outline_of(path, text).private_names == private


def test_a_java_source_names_its_compiled_class():
    compiled_file = ecosystems.grammar_of("A.java").traits.compiled_file
    assert compiled_file("src/A.java", "/* Licence. */ package a.b;\nclass A {}") == "a/b/A.class"
    assert compiled_file("src/A.java", "class A {}") is None


def test_no_grammar_is_loaded_until_a_file_is_parsed():
    script = "import sys, swestream_tui.ecosystems as e; e.grammar_of('a.go'); print(*sys.modules)"
    assert "tree_sitter_" not in subprocess.check_output([sys.executable, "-c", script], text=True)
