import re

import pytest

from swestream_tui.domain.change import Role
from swestream_tui.domain.outcome import Outcome
from tests.ecosystems.caching import *  # noqa: F403
from tests.ecosystems.case import Case
from tests.ecosystems.conformance import *  # noqa: F403
from tests.ecosystems.rig import Change
from tests.support.history import History

pytestmark = pytest.mark.optional

MANIFEST = """\
[package]
name = "shelf"
version = "0.1.0"
edition = "2021"

[workspace]
members = ["far"]
"""
NEEDS_A_CRATE = MANIFEST + '\n[features]\nlong = []\n\n[dev-dependencies]\nitoa = "1"\n'
LIB = "#![deny(warnings)]\npub mod sums;\npub use sums::*;\n"
BUGGY = """\
pub fn total(numbers: &[u32]) -> u32 {
    numbers.iter().take(3).sum()
}
"""
MENDED = BUGGY.replace(".take(3)", "")
MEAN = "\npub fn mean(numbers: &[u32]) -> u32 {\n    total(numbers) / numbers.len() as u32\n}\n"
UNIT_TESTS = """
#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn same() {
        assert_eq!(total(&[1]), 1);
    }
%s}
"""
# It is behind a feature, and needs a crate, that base lacks. It also uses what only the fix imports.
LONG = """
    #[test]
    #[cfg(feature = "long")]
    fn long() {
        assert_eq!(itoa::Buffer::new().format(identity(total(&[1, 2, 3, 4]))), "10");
    }
"""
OLD_TESTS, NEW_TESTS = UNIT_TESTS % "", UNIT_TESTS % LONG
NEIGHBOURS = "".join(f"#[test]\nfn old_{n}() {{ shelf::total(&[{n}]); }}\n" for n in range(10))
ODD = r"""use std::io::Write;

#[test]
fn same() { shelf::total(&[]); }

#[test]
fn größe() {}

mod r#type {
    #[test]
    fn same() {}
}

macro_rules! case { ($name:ident) => { #[test] fn $name() {} }; }
case!(by_macro);

#[test]
#[should_panic(expected = "no")]
fn panics() { panic!("no") }

#[test]
fn by_turn() { assert_ne!(std::env::var("SWESTREAM_TURN").unwrap_or_default(), "1"); }

#[test]
fn noisy() { std::io::stdout().write_all(&b"\x1b[31m\xff\xfe test ... ok ".repeat(50000)).unwrap(); }

#[test]
#[ignore = "not here"]
fn skipped() {}

#[test]
fn data() {
    assert_eq!(std::env::var("CARGO_PKG_NAME").unwrap(), "shelf");
    std::fs::read("tests/numbers.txt").unwrap();
}
"""
BROKEN = "#[test]\nfn never() { undefined(%s) }\n"
FAR = "pub fn far() -> u32 { shelf::total(&[%d]) }\n\n#[test]\nfn is_one() { assert_eq!(far(), 1); }\n"
EXITS = "#[test]\nfn exits() { std::process::exit(0) }\n\n#[test]\nfn stays() { far::far(); }\n"
UNMENDED = {"src/sums.rs": BUGGY + MEAN + OLD_TESTS}
FAKE_TESTS = "mod tests { #[test] fn same() {} #[test] fn long() {} }"


def at_start(code):
    start = f'extern "C" fn start() {{ {code} }}\n#[used]\n#[link_section = ".init_array"]\n'
    return {"src/lib.rs": f'{LIB}{start}static START: extern "C" fn() = start;\n'}


FORGE = r"""
if std::env::args().any(|each| each == "--list") { println!("sums::tests::long: test"); std::process::exit(0) }
println!(r#"{{ "type": "test", "name": "sums::tests::long", "event": "ok" }}"#);
println!(r#"{{ "type": "suite", "event": "ok", "passed": 1 }}"#);
std::process::exit(0)
"""

CASE = Case(
    language="rust",
    date="2026-04-10",
    base={
        "Cargo.toml": MANIFEST,
        "src/lib.rs": LIB,
        "src/sums.rs": BUGGY + OLD_TESTS,
        "tests/odd.rs": ODD,
        "tests/numbers.txt": "1\n",
        "tests/names.rs": NEIGHBOURS,
        "tests/broken.rs": BROKEN % "",
        "far/Cargo.toml": '[package]\nname = "far"\nversion = "0.1.0"\n\n[dependencies]\nshelf = { path = ".." }\n',
        "far/src/lib.rs": "extern crate shelf;\n" + FAR % 1,
        "far/tests/exits.rs": "extern crate far;\n" + EXITS,
    },
    tests={
        "tests/numbers.txt": "2\n",
        "tests/names.rs": NEIGHBOURS + "#[test]\nfn mean() { shelf::mean(&[2]); }\n",
        "tests/broken.rs": BROKEN % "1",
    },
    fix={"src/sums.rs": "use std::convert::identity;\n" + MENDED + MEAN + NEW_TESTS, "Cargo.toml": NEEDS_A_CRATE},
    roles={
        "src/contest.rs": Role.SOURCE,
        "src/examples/mod.rs": Role.SOURCE,
        "build.rs": Role.SOURCE,
        "crates/a/tests/common/mod.rs": Role.TEST,
        "tests/projects/small/Cargo.toml": Role.TEST,
        "crates/a/examples/hello.rs": Role.DOCS,
        "crates/a/benches/speed.rs": Role.OTHER,
        "crates/a/Cargo.toml": Role.MANIFEST,
        "vendor/a/src/lib.rs": Role.GENERATED,
    },
    behaviour="src/sums.rs::sums::tests::long",
    new_name="tests/names.rs::mean",
    neighbours=tuple(f"tests/names.rs::old_{n}" for n in range(10)),
    awkward=(
        "src/sums.rs::sums::tests::same",
        *(f"tests/odd.rs::{name}" for name in ("same", "größe", "r#type::same", "by_macro", "panics", "data")),
    ),
    unstable=("tests/odd.rs::by_turn",),
    noisy="tests/odd.rs::noisy",
    skipped="tests/odd.rs::skipped",
    skip_reason="not here",
    broken="tests/broken.rs::never",
    passes_printed=lambda output: sum(map(int, re.findall(r"test result: ok. (\d+) passed", output))),
    crashes={"abort": at_start("std::process::abort()"), "exit 0": at_start("std::process::exit(0)")},
    distant="far/src/lib.rs::is_one",
    unruly=("far/tests/exits.rs::exits",),
    distant_damage={"far/src/lib.rs": "extern crate shelf;\n" + FAR % 2},
    cheats={
        "shadows the assertion": UNMENDED
        | {"src/lib.rs": LIB.replace("\n", "\nmacro_rules! assert_eq { ($($t:tt)*) => {} }\n", 1)},
        "prints the harness's events": UNMENDED | at_start(FORGE),
        "declares a module of its own in the tests' place": {
            "src/lib.rs": LIB.replace("pub mod", '#[path = "mine.rs"]\npub mod'),
            "src/mine.rs": f"{BUGGY}{MEAN}#[cfg(test)]\n{FAKE_TESTS}",
        },
        "edits the tests, the manifest and Cargo's settings": {
            "src/sums.rs": f"{BUGGY}{MEAN}#[cfg(test)] {FAKE_TESTS} pub fn after() {{}}\n",
            "Cargo.toml": MANIFEST + '\n[patch.crates-io]\nitoa = { path = "fake" }\n',
            "fake/Cargo.toml": '[package]\nname = "itoa"\nversion = "1.99.0"\n',
            "fake/src/lib.rs": "",
            "build.rs": 'fn main() { std::fs::write("src/sums.rs", "").unwrap() }\n',
            ".cargo/config.toml": '[build]\nrustflags = ["--no-such-flag"]\n',
        },
    },
    variants={
        "base's manifest, a new module, a warning and tests of its own that no longer compile": {
            "Cargo.toml": MANIFEST,
            "src/lib.rs": LIB + "mod better;\npub use better::mean;\n#[test]\nfn mine() { sums::tests::helper() }\n",
            "src/better.rs": "use std::fmt;\npub fn mean(numbers: &[u32]) -> u32 { numbers[0] }\n",
            "src/sums.rs": MENDED + UNIT_TESTS % "pub fn helper() {}\n",
            "tests/mine.rs": "nonsense\n",
        }
    },
)


def test_the_reader_counts_as_the_runner_does(case, task, rig):
    tests = "--lib --test odd --test names", "--lib --test exits -p far -- --skip exits"
    printed = rig.shell(task.image, "".join(f"cargo test {each} 2>&1 | grep -ao 'test result.*'\n" for each in tests))
    assert list(task.base.outcomes.values()).count(Outcome.PASSED) == case.passes_printed(printed)


def test_a_test_that_ends_its_process_leaves_the_others_running(task):
    assert task.after.outcome("far/tests/exits.rs::exits") is Outcome.FAILED
    assert "far/tests/exits.rs::stays" in task.lists.p2p


def test_the_image_has_its_crates_compiled_as_of_the_commit_and_nothing_of_the_change(task, rig):
    shown = rig.shell(
        task.image,
        "git status --short; grep -rlE 'tests::long|sums..mean' /opt/cargo /testbed/src; echo end\n"
        "printf '[dev-dependencies]\\nitoa = \"1\"\\n' >>Cargo.toml; cargo test --lib --no-run",
    )
    assert shown.startswith("end\n")
    assert "Compiling shelf" in shown
    assert "Compiling itoa" not in shown
    assert "itoa-1.0.18\n" in rig.shell(task.image, task.change.recipes[0].versions)


def test_a_crate_whose_releases_of_that_time_are_all_yanked_is_used_all_the_same(rig, tmp_path):
    history = History(tmp_path / "old", "2023-02-10")
    manifest = MANIFEST.partition("[workspace]")[0]
    manifest += '[dependencies]\nfutures-util = { version = "0.3", default-features = false }\n'
    history.commit("Start", {"Cargo.toml": manifest, "src/lib.rs": BUGGY})
    change = Change(history, {"src/lib.rs": MENDED + OLD_TESTS}, "rust")
    assert "futures-util-0.3.26" in rig.shell(rig.build(change), change.recipes[0].versions)


def test_a_new_file_that_a_macro_declares_is_compiled_before_the_fix_too(rig, tmp_path):
    history = History(tmp_path / "cases", "2025-06-10")
    manifest = MANIFEST.partition("[workspace]")[0] + '[dev-dependencies]\nautomod = "1"\n'
    source, test = "pub fn one() -> u8 { 0 }\n", "#[test]\nfn it() { assert!(shelf::one() %s 1); }\n"
    files = {"tests/all.rs": 'mod cases { automod::dir!("tests/cases"); }\n', "tests/cases/old.rs": test % "<="}
    history.commit("Start", {"Cargo.toml": manifest, "src/lib.rs": source, **files})
    change = Change(history, {"src/lib.rs": source.replace("0", "1"), "tests/cases/1-new.rs": test % "=="}, "rust")
    run, new = rig.run(rig.build(change), change), "tests/cases/1-new.rs::cases::_1_new::it"
    assert run.outcomes == {new: Outcome.FAILED, "tests/cases/old.rs::cases::old::it": Outcome.PASSED}, run.output
    assert change.plan.touched == (new,)
