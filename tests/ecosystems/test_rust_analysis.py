"""What the checks and the statements read in Rust code."""

from swestream_tui.analysis.editable import editable
from swestream_tui.analysis.gutting import gutted_solutions
from swestream_tui.analysis.inert import code_hunks
from swestream_tui.analysis.mutants import mutants
from swestream_tui.analysis.references import References
from swestream_tui.ecosystems.parsing import SyntaxTree
from swestream_tui.ecosystems.rust import examples, syntax
from tests.checks.studied import Studied
from tests.statements.described import Described

MANIFEST = {"Cargo.toml": '[package]\nname = "shelf"\n'}
SHELF = """\
pub struct Shelf {
    pub size: u32,
%s}

impl Shelf {
    pub fn open(size: u32%s) -> Self { todo!() }
%s}
%s"""
MORE = (
    "    pub strict: bool,\n",
    ", wood: &str",
    "\n    /// Takes some.\n    pub fn take(&self, n: u32) -> Result<u32, String> {\n"
    '        Err(format!("the shelf has no {n} books"))\n    }\n',
    "\npub enum Side { Left, Right }\n\npub(crate) fn weigh(n: u32) -> u32 { n }\n\nfn unused() {}\n",
)
TESTS = "\n#[cfg(test)]\nmod tests {\n    use super::*;\n\n    #[test]\n    fn old() {}\n%s}\n"
NEW = """
    #[test]
    fn new() {
        let shelf = Shelf { size: 1, strict: true };
        assert_eq!(shelf.take(weigh(1)), Err("the shelf has no 1 books".into()));
        check(Shelf::open(1, "oak"), Side::Left);
    }
"""


def test_g1_tests_inside_a_source_file_have_needs(history):
    base, files = {"src/lib.rs": SHELF % ("", "", "", "") + TESTS % ""}, {"src/lib.rs": SHELF % MORE + TESTS % NEW}
    needs = Studied(history, MANIFEST | base, files, loads=False).needs
    assert [need.line for need in needs if need.public] == [
        "In `Shelf` of `src/lib.rs`: `pub strict: bool`",
        "In `Shelf` of `src/lib.rs`: `pub fn open(size: u32, wood: &str) -> Self`",
        "In `Shelf` of `src/lib.rs`: `pub fn take(&self, n: u32) -> Result<u32, String>`",
        "In `src/lib.rs`: `pub enum Side`",
        "In `Side` of `src/lib.rs`: `Left`",
        "The text `the shelf has no {n} books`",
    ]
    assert [need.text for need in needs if not need.public] == ["weigh"]


def test_mutants_are_of_the_fix_and_not_of_its_tests(history):
    old = "pub fn total(n: u32) -> u32 {\n    n\n}\n\npub fn other() {}\n"
    body = "    if let Some(_) = find() {}\n    if n < 3 {\n        note(n);\n    }\n    n\n"
    test = "#[test]\nfn first() {\n    assert!(total(1) == 1);\n    run(7);\n}\n\n"
    study = Studied(history, MANIFEST | {"src/lib.rs": old}, {"src/lib.rs": test + old.replace("    n\n", body)}).study
    assert len(code_hunks(study)) == 1
    assert {mutant.new.strip() for mutant, _ in mutants(study, "seed")} == {
        "if !(n < 3) {",
        "if n >= 3 {",
        "if n < 4 {",
        "if false { note(n); }",
        "pub fn other() { if true { panic!() }}",
    }


def test_a_function_is_emptied_only_if_its_type_has_an_empty_value():
    results = ["", "-> bool", "-> Option<A>", "-> io::Result<()>", "-> Result<Vec<u8>, Error>", "-> Shelf"]
    file = editable("a.rs", "".join(f"fn f() {result} {{ g() }}\n" for result in results))
    assert ["".join(edit.text for edit in file.emptied(each)).strip() for each in file.functions] == [
        *("return;", "return true;", "return Default::default();"),
        *("return Ok(Default::default());", "return Ok(Default::default());", ""),
    ]


def test_w14_an_assertion_helper_among_the_source_is_gutted(history):
    helpers = "pub fn assert_near(a: u32, b: u32) {\n    assert!(a == b);\n}\n"
    helpers += "#[macro_export]\nmacro_rules! assert_small {\n    ($a:expr) => { assert!($a < 3) };\n}\n"
    test = "use shelf::support::assert_near;\n#[test]\nfn new() {\n    assert_near(1, 2);\n    assert_small!(1);\n}\n"
    base = {"src/lib.rs": "pub mod support;\npub fn total() -> u32 { 1 }\n", "src/support.rs": helpers}
    files = {"src/lib.rs": base["src/lib.rs"].replace("1", "2"), "tests/a.rs": test}
    study = Studied(history, MANIFEST | base, files).study
    [gutted] = gutted_solutions(study, References(study, ()), ["tests/a.rs::new"], "")[0]
    assert "+pub fn assert_near(a: u32, b: u32) { return;" in gutted.patch
    assert "+    ($a:expr) => {};" in gutted.patch


OLD_FILE = """\
use shelf::{mean, total};

#[derive(Debug)]
struct Größe(u32);

#[test]
fn totals() -> Result<(), ()> {
    let other = mean(&[1]);
    let values = vec![1, 2];
%s    assert_eq!(other, 1);
    Ok(())
}
%s"""
NEW_CHECK = '    assert_eq!(total(&values, Größe(1)), 3, "the cache is stale");\n'
NEW_TESTS = """
#[test]
fn rows() {
    for (values, wanted) in [([1], 1), ([2], 2)] {
        assert_eq!(total(&values), wanted);
    }
}

#[tokio::test]
#[should_panic(expected = "is empty")]
async fn refuses() {
    total(&[]).await;
}

case!(by_macro, |dir: Dir| {
    dir.create("a");
    eqnice!("1", dir.total());
});
"""


def test_examples_are_cut_from_checks_rows_panics_and_macros(history):
    base = MANIFEST | {"src/lib.rs": "\n", "tests/a.rs": OLD_FILE % ("", "")}
    files = {"src/lib.rs": "fn a() {}\n", "tests/a.rs": OLD_FILE % (NEW_CHECK, NEW_TESTS)}
    f2p = {f"tests/a.rs::{name}": "assertion failed" for name in ("totals", "rows", "refuses", "by_macro")}
    found = Described(history, base, files, f2p, language="rust")
    loop = "for (values, wanted) in [%s] {\n    assert_eq!(total(&values), wanted);\n}"
    assert [cut.body for cut in found.cuts] == [
        "let values = vec![1, 2];\nassert_eq!(total(&values, Größe(1)), 3);",
        loop % "([1], 1), ",
        loop % "([2], 2)",
        'total(&[]).await;\n// should throw "is empty"',
        'dir.create("a");\neqnice!("1", dir.total());',
    ]
    assert found.cuts[0].context == ("use shelf::{total};", "#[derive(Debug)]\nstruct Größe(u32);")
    probed = found.sources["tests/a.rs"]
    assert "#[test]\nfn totals_example1() -> Result<(), ()> {" in probed
    assert probed.count("Ok(())") > 1
    assert not SyntaxTree(syntax.RUST, examples.SYNTAX.for_parser(probed), examples.SYNTAX.query).root.has_error


def test_an_example_is_cut_from_a_test_inside_a_source_file(history):
    new = "    case!(row, 1);\n\n    #[test]\n    fn new() {\n"
    new += "        assert_eq!(total(1), 2);\n        assert_eq!(total(2), 4);\n    }\n"
    code = "pub fn total(n: u32) -> u32 {\n    %s\n}\n"
    base, files = {"src/lib.rs": code % "n" + TESTS % ""}, {"src/lib.rs": code % "n + n" + TESTS % new}
    found = Described(history, MANIFEST | base, files, {"src/lib.rs::tests::new": "failed"}, language="rust")
    assert [cut.body for cut in found.cuts] == ["assert_eq!(total(1), 2);", "assert_eq!(total(2), 4);"]
    assert found.cuts[0].probe.id == "src/lib.rs::tests::new_example1"
    assert not found.cuts[0].context
    assert "n + n" not in found.text
