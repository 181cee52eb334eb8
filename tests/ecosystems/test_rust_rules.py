"""The rules for Rust that need no toolchain."""

import json
import re
import runpy
import sys
import tomllib
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from swestream_tui import shipped
from swestream_tui.domain.change import Role
from swestream_tui.ecosystems.protocol import Unsupported
from swestream_tui.ecosystems.rust import items, toolchain
from swestream_tui.ecosystems.rust.items import FINDER
from swestream_tui.ecosystems.source_tree import SourceTree
from swestream_tui.sources import rules
from tests.ecosystems.rig import Change

PACKAGE = '[package]\nname = "%s"\nversion = "0.1.0"\nedition = "2021"\n'
MANIFEST = PACKAGE % "shelf"
CODE = "pub fn total() -> u32 {\n    %d\n}\n"
TESTS = "\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn old() {}\n%s}\n"
NEW = "\n    #[test]\n    fn new() {\n        assert_eq!(super::total(), 2);\n    }\n"
TEST = "#[test]\nfn %s() {}\n"
AWKWARD = r"""//! A shelf.
//!
//! ```
//! shelf::total();
//! ```
#![no_std]
const TEXT: [&str; 2] = [r#"} " #[cfg(test)] mod no {"#, "\"{"];
/* #[test] /* nested } */ fn no() {} */
fn quote<'a>(_: &'a str) -> char { '}' }

impl<'a, T: Fn() -> u8> Shelf<'a, T> {
    /// ```text
    /// prose
    /// ```
    pub fn prose() {}

    /// ```should_panic
    /// # use shelf::Shelf;
    /// Shelf::take();
    /// ```
    #[inline]
    pub const fn take() {}

    #[cfg(test)]
    fn peek() {}
}

#[cfg(any(test, feature = "fakes"))]
mod fakes;
#[cfg(not(test))]
fn now() {}
#[cfg(test)]
fn now() {}

#[tokio::test(flavor = "multi_thread")]
async fn alone() {}

#[cfg(all(test, not(miri)))]
mod tests {
    #[test]
    fn inner() {}
} // The end.
"""


@pytest.fixture
def changed(history):
    def changed(base, files):
        history.commit("Start", {"Cargo.toml": MANIFEST} | base)
        return Change(history, files, "rust")

    return changed


@pytest.fixture(scope="module")
def script():
    """Loads a script of the sandbox, with the modules beside it."""

    def load(name):
        known = set(sys.modules)
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(sys, "dont_write_bytecode", True)
            for folder in ("shared", "rust"):
                patch.syspath_prepend(shipped.ROOT / "sandboxes" / folder)
            found = runpy.run_path(str(shipped.ROOT / "sandboxes/rust" / name))
        for module in {"console", "toml_text", "regions"} - known:
            sys.modules.pop(module, None)
        return found

    return load


def packages(plan):
    return {each["name"]: each for each in json.loads(plan.helpers["plan.json"])["packages"]}


def flags(plan):
    return {name: [target["flag"] for target in each["targets"]] for name, each in packages(plan).items()}


def is_protected(plan, path):
    return any(re.search(pattern, path) for pattern in plan.protected)


def test_regions_are_test_only_items_and_doc_comments_that_run():
    shelf = "impl <'a,T:Fn(->u8>Shelf<'a,T>"
    assert {name: text.split("\n")[-2].strip() for name, text in FINDER.texts(AWKWARD).items()} == {
        "doc file": "//! ```",
        f"doc {shelf} > fn take": "/// ```",
        f"{shelf} > fn peek": "fn peek() {}",
        "fn alone": "async fn alone() {}",
        "mod tests": "} // The end.",
    }
    view = FINDER.code_view(AWKWARD).split("\n")
    assert (view[3], view[17], view[18]) == ("shelf::total();", "use shelf::Shelf;", "Shelf::take();")


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_restoring_a_files_own_regions_changes_nothing(ending):
    text = AWKWARD.replace("\n", ending)
    assert FINDER.restore(text, FINDER.texts(text)) == text


@given(st.lists(st.integers(0, len(AWKWARD)), min_size=2, max_size=2).map(sorted))
def test_a_file_with_any_part_cut_out_can_be_read_and_restored(cut):
    text = AWKWARD[: cut[0]] + AWKWARD[cut[1] :]
    assert FINDER.restore(text, FINDER.texts(text)) == text
    restored = FINDER.restore(text, items.test_regions(AWKWARD))
    assert "fn inner() {}" in restored or not items.parse(restored).children or "mod tests" not in FINDER.find(restored)


@pytest.mark.parametrize(
    "solution",
    [
        CODE % 2,
        CODE % 2 + TESTS % "    #[test]\n    fn new() {}\n",
        "#[cfg(any())]\n\n" + TESTS % "" + CODE % 2,
        "#[cfg(test)] mod tests { #[test] fn new() {} } " + CODE % 2,
        CODE % 2 + '#[cfg(test)]\n#[path = "mine.rs"]\nmod tests;\n',
    ],
    ids=["deleted", "edited", "turned off", "on a line with code", "moved to a file"],
)
def test_the_hidden_tests_replace_what_a_solution_made_of_them(solution):
    wanted = items.test_regions(TESTS % NEW)
    restored = FINDER.restore(solution, wanted)
    assert items.test_regions(restored) == wanted
    assert items.same_code("a.rs", restored, CODE % 2)


def test_a_helper_that_the_solution_still_needs_is_not_declared_twice():
    solution = "use std::{fmt, io};\nfn helper() {}\n"
    wanted = items.test_regions("#[cfg(test)]\nuse std::io;\n#[cfg(test)]\nfn helper() {}\n")
    assert len(wanted) == 2
    assert FINDER.restore(solution, wanted) == solution


def test_one_file_is_split_into_its_fix_and_its_tests(changed):
    change = changed({"src/lib.rs": CODE % 1 + TESTS % ""}, {"src/lib.rs": CODE % 2 + TESTS % NEW})
    assert "+    2\n" in change.fix and "fn new" not in change.fix
    assert "+    fn new" in change.test_patch and "+    2\n" not in change.test_patch
    assert change.plan.touched == ("src/lib.rs::tests::new",)
    assert change.plan.regions == {"src/lib.rs": {"mod tests": (TESTS % NEW).lstrip()}}
    assert not is_protected(change.plan, "src/lib.rs")


def test_a_first_module_of_tests_is_split_off(changed):
    change = changed({"src/lib.rs": CODE % 1}, {"src/lib.rs": CODE % 2 + TESTS % NEW})
    assert "mod tests" in change.test_patch and "test" not in change.fix


def test_tests_and_layout_are_not_code():
    assert items.same_code(
        "a.rs", "fn f() { g(1, 2) }" + TESTS % "", "/// Docs.\nfn f() {\n g(\n1,\n2,\n)\n}" + TESTS % NEW
    )
    assert not items.same_code("a.rs", 'fn f() { g("a b") }', 'fn f() { g("a  b") }')


def test_w3_the_declaration_of_a_module_decides_its_role(changed):
    files = dict.fromkeys(["src/tests.rs", "src/test_helpers/mod.rs", "src/test_helpers/client.rs"], "mod client;\n")
    product = {"src/test/mod.rs": "pub mod server;\n", "src/test/server.rs": "\n", "src/latest.rs": "\n"}
    root = "pub mod test;\nmod latest;\n#[cfg(test)]\nmod tests;\n#[cfg(test)]\nmod test_helpers;\n"
    tree = SourceTree(changed({"src/lib.rs": root}, files | product).subject.merged)
    assert {tree.role(path) for path in files} == {Role.TEST}
    assert {tree.role(path) for path in product} == {Role.SOURCE}


def test_tests_are_found_through_paths_macros_and_declared_targets(changed):
    manifest = MANIFEST + 'autotests = false\n[[test]]\nname = "all"\npath = "tests/all.rs"\n'
    manifest += '[[test]]\nname = "own"\npath = "tests/own.rs"\nharness = false\n'
    base = {
        "Cargo.toml": manifest,
        "src/lib.rs": 'with_io! {\n    #[path = "sys/unix.rs"]\n    mod io;\n}\n',
        "src/sys/unix.rs": CODE % 1 + TESTS % "",
        "tests/all.rs": "mod cases;\n",
        "tests/cases.rs": "case!(old, 1);\ncase!(edited, 1);\n",
        "tests/own.rs": TEST % "never",
    }
    edits = {"src/sys/unix.rs": CODE % 2 + TESTS % NEW, "tests/cases.rs": "case!(old,  1);\ncase!(edited, 2);\n"}
    plan = changed(base, edits).plan
    assert flags(plan) == {"shelf": ["--lib", "--test=all"]}
    assert plan.touched == ("src/sys/unix.rs::io::tests::new", "tests/cases.rs::cases::edited")


def test_g1_tests_in_a_module_that_the_fix_adds_are_not_demanded(changed):
    base = {"src/lib.rs": CODE % 1 + TESTS % ""}
    plan = changed(base, {"src/lib.rs": "mod cache;\n" + CODE % 2 + TESTS % NEW, "src/cache.rs": TESTS % ""}).plan
    assert (plan.touched, plan.files) == (("src/lib.rs::tests::new",), ("src/lib.rs",))
    assert not is_protected(plan, "src/cache.rs")


def test_g1_tests_keep_the_imports_that_they_inherit_from_the_fix(changed):
    imports = (
        "use std::{fmt, io::{self, Write}};\nuse super::{Old, Fresh};\n#[cfg(unix)]\nuse other::{A as B, Unused};\n"
    )
    test = "    use super::*;\n    #[test]\n    fn new() { f(io::empty(), Old, Fresh, B, fmt::Error) }\n"
    base = {"src/lib.rs": "mod sums;\nstruct Old;\n", "src/sums.rs": "use std::fmt;\n" + TESTS % ""}
    files = {"src/lib.rs": base["src/lib.rs"] + "struct Fresh;\n", "src/sums.rs": imports + TESTS % test}
    [home] = packages(changed(base, files).plan)["shelf"]["targets"][0]["homes"]
    assert [each.replace("pub(super) use ", "") for each in home["imports"]] == [
        *("std::io as io;", "std::io::Write as _;", "crate::Old as Old;", "#[cfg(unix)] other::A as B;")
    ]


def test_a_workspace_is_tested_from_the_changed_package_outwards(changed):
    base = {"Cargo.toml": '[workspace]\nmembers = ["crates/*"]\nexclude = ["apart"]\n'}
    for folder in ("crates/a", "crates/b", "apart"):
        base |= {f"{folder}/Cargo.toml": PACKAGE % folder[-1], f"{folder}/src/lib.rs": CODE % 1 + TESTS % ""}
    change = changed(base, {"crates/a/src/lib.rs": CODE % 2 + TESTS % NEW})
    assert flags(change.plan) == {"a": ["--lib"]}
    assert change.whole_plan.files == ("crates/a/src/lib.rs", "crates/b/src/lib.rs")
    assert list(change.whole_plan.regions) == list(change.whole_plan.files)


def test_the_features_are_those_that_the_change_is_conditional_on(changed):
    names = ("outer", "inner", "off", "other", "nightly", "required")
    manifest = MANIFEST + "[features]\n" + "".join(f"{name} = []\n" for name in names)
    manifest += '[[test]]\nname = "more"\nrequired-features = ["required"]\n'
    root = '#![cfg_attr(feature = "nightly", feature(never_type))]\n#[cfg(feature = "outer")]\nmod sums;\n'
    root += '#[cfg(feature = "other")]\nfn other() {}\n'
    gated = '    #[cfg(all(any(feature = "inner", feature = "nightly"), not(feature = "off")))]' + NEW
    base = {"Cargo.toml": manifest, "src/lib.rs": root, "src/sums.rs": CODE % 1 + TESTS % ""}
    plan = changed(base, {"src/sums.rs": CODE % 2 + TESTS % gated, "tests/more.rs": TEST % "more"}).plan
    assert packages(plan)["shelf"]["features"] == ["inner", "outer", "required"]


def test_a_new_doctest_is_a_test_and_new_prose_is_none(changed):
    doc = "/// %s\n///\n/// ```\n/// assert!(shelf::total() > 0);\n/// ```\n"
    more = "///\n/// ```no_run\n/// loop {}\n/// ```\n///\n/// ```\n/// assert_eq!(shelf::total(), 2);\n/// ```\n"
    assert not FINDER.changed(doc % "Old." + CODE % 1, doc % "New." + CODE % 2)
    change = changed({"src/lib.rs": doc % "Sums." + CODE % 1}, {"src/lib.rs": doc % "Sums." + more + CODE % 2})
    assert "assert_eq" in change.test_patch and "assert_eq" not in change.fix
    assert change.plan.touched == ("src/lib.rs::doctest 2::total",)
    assert list(packages(change.plan)["shelf"]["doctests"]) == [f"src/lib.rs::doctest {n}::total" for n in (2, 1)]
    assert change.plan.regions == {"src/lib.rs": {}}


def test_g4_what_steers_the_build_is_protected_unless_the_fix_changes_it(changed):
    base = {"src/lib.rs": "#[cfg(test)]\nmod util;\n" + TESTS % "", "src/util.rs": "\n", "src/build.rs": "\n"}
    plan = changed(base, {"tests/new.rs": TEST % "new"}).plan
    guarded = ["build.rs", ".cargo/config.toml", "src/.cargo/config", "Cargo.lock", "fake/Cargo.toml", "src/util.rs"]
    assert [path for path in [*guarded, "tests/common/mod.rs"] if not is_protected(plan, path)] == []
    assert [path for path in ("Cargo.toml", "src/build.rs", "src/mine/tests.rs") if is_protected(plan, path)] == []
    assert not is_protected(changed({}, {"build.rs": "fn main() {}\n"}).plan, "build.rs")


def test_a_change_outside_any_package_and_a_broken_manifest_are_named(changed):
    with pytest.raises(Unsupported, match=r"found no Cargo\.toml"):
        _ = changed({"Cargo.toml": "[workspace]\n"}, {"a.rs": CODE % 1}).plan
    with pytest.raises(Unsupported, match=r"Cargo\.toml is not valid TOML"):
        _ = changed({"Cargo.toml": "[package\n"}, {"a.rs": CODE % 2}).plan


@pytest.mark.parametrize(
    ("files", "minors"),
    [
        ({}, [79, 77, 87]),
        ({"Cargo.toml": MANIFEST + 'rust-version = "1.81"\n'}, [87, 81, 87]),
        ({"rust-toolchain.toml": '[toolchain]\nchannel = "1.70.0"\n'}, [70, 70, 87]),
        ({"rust-toolchain": "nightly-2024-01-01\n"}, [79, 77, 87]),
    ],
)
def test_the_toolchain_follows_the_date_and_the_project(changed, files, minors):
    recipes = changed({"src/lib.rs": CODE % 1} | files, {"src/lib.rs": CODE % 2}).recipes
    assert [int(re.search(r"rust<1\.(\d+)", each.layers[0].script)[1]) - 1 for each in recipes] == minors


def test_releases_are_six_weeks_apart():
    days = date(2019, 1, 1), date(2024, 7, 24), date(2024, 7, 25), date(2025, 2, 20)
    assert list(map(toolchain.current, days)) == [63, 79, 80, 85]


def test_e1_shared_layers_are_dated_and_hold_no_code(changed):
    base = {"src/lib.rs": CODE % 1 + TESTS % ""}
    first = changed(base, {"src/lib.rs": CODE % 2 + TESTS % NEW}).recipes[0]
    second = changed({"Cargo.toml": MANIFEST + 'description = "New"\n'}, {"src/lib.rs": CODE % 3 + TESTS % ""})
    assert first.layers == second.recipes[0].layers
    assert first.layers[1].script.endswith("vendor.py 2024-04-01T00:00:00Z")
    assert "total" not in repr((first.layers, first.install))
    locked = changed({"Cargo.lock": "version = 3\n"}, {"src/lib.rs": CODE % 4}).recipes[0]
    assert locked.layers[1].script.endswith("vendor.py")


def test_e4_new_and_incompatible_crates_are_named(changed):
    old = MANIFEST + '[dependencies]\na = "1.2"\nb = "0.3"\n'
    new = MANIFEST + '[dependencies]\na = "1.4"\nb = "0.4"\nc = { version = "2" }\n[dev-dependencies]\nd = "1"\n'
    change = changed({"Cargo.toml": old}, {"Cargo.toml": new, "src/lib.rs": CODE % 1})
    assert change.ecosystem.new_dependencies(change.subject) == ("b@0.4", "c")


def test_an_extension_that_is_tested_from_python_is_pythons(changed):
    base = {"pyproject.toml": "", "shelf/__init__.py": "", "src/lib.rs": CODE % 1}
    subject = changed(base, {"src/lib.rs": CODE % 2 * 3, "shelf/__init__.py": "a\n", "tests/test_a.py": "a\n"}).subject
    assert rules.main_language(subject.change.files, SourceTree(subject.merged)) == "python"
    subject = changed({}, {"src/lib.rs": CODE % 3 + TESTS % ""}).subject
    assert rules.main_language(subject.change.files, SourceTree(subject.merged)) == "rust"


def test_a_solutions_manifest_gets_what_the_tests_need_and_loses_stand_ins(script, tmp_path):
    (tmp_path / "tests").mkdir()
    (tmp_path / "tests/a.rs").touch()
    base = MANIFEST + '[dev-dependencies]\ncheck = "1"\n'
    merged = base + 'more = "1"\n[dependencies]\nused = "1"\nopt = { version = "1", optional = true }\n'
    merged += '[features]\nfast = ["dep:opt"]\n[[test]]\nname = "a"\n[[test]]\nname = "absent"\n'
    solution = (
        MANIFEST + 'build = "mine.rs"\n[dependencies]\nmine = "2"\n[dev-dependencies]\ncheck = { path = "fake" }\n'
    )
    solution += '[[test]]\nname = "a"\nharness = false\n[profile.test]\noverflow-checks = false\n[patch.x]\na = "1"\n'
    settled = script("manifests.py")["settled"]
    assert tomllib.loads(settled(tmp_path, solution, base, merged, ["fast"])) == tomllib.loads(MANIFEST) | {
        "dependencies": {"mine": "2", "opt": {"version": "1", "optional": True}},
        "dev-dependencies": {"check": "1", "more": "1", "used": "1"},
        "features": {"fast": ["dep:opt"]},
        "test": [{"name": "a"}],
    }
    assert settled(tmp_path, base, base, base, []) == base
    assert settled(tmp_path, "[package", base, merged, []) == "[package"


@pytest.mark.parametrize(
    ("printed", "message"),
    [
        (
            "noise\nthread 'a' (7) panicked at src/a.rs:3:5:\nassertion `left == right` failed\n  left: 6\n right: 10\n"
            "note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace\n",
            "src/a.rs:3:5: assertion `left == right` failed\n  left: 6\n right: 10",
        ),
        ("thread 'a' panicked at 'it's\nempty', src/a.rs:3:5\n", "panic: it's\nempty\n    at src/a.rs:3:5"),
        ("Error: \x1b[31mEmpty\x1b[0m\n", "Error: Empty"),
    ],
)
def test_a_failure_is_told_by_its_panic(script, printed, message):
    assert script("messages.py")["failure"](printed, "") == message
