"""Which files of a Rust repository the grader puts back."""

import re
from collections.abc import Iterable

from swestream_tui.domain.change import Role
from swestream_tui.ecosystems.rust.selection import Selection


def patterns(selection: Selection, test_files: Iterable[str]) -> tuple[str, ...]:
    """`test_files` are those that are compiled only for tests, wherever they lie."""
    subject, manifests = selection.subject, selection.workspace.reach
    fixed = {file.path for file in subject.change.files if file.role is not Role.TEST}
    # A build script runs before the tests are compiled.
    scripts = {each.build_script for each in manifests if each.name}
    known = {path for side in (subject.base, subject.merged) for path in side.paths if path.endswith("Cargo.toml")}
    return (
        *(f"^{re.escape(each.file('tests'))}/" for each in manifests),
        f"^({_any_of({*test_files, *scripts} - fixed)})$",
        r"(^|/)(testdata/|\.cargo/config(\.toml)?$|Cargo\.lock$|\.?insta\.ya?ml$)|\.snap$",
        # A crate of the solution's own could bring a build script, or stand in for an assertion library.
        rf"(?s)^(?!({_any_of(known)})$)(.*/)?Cargo\.toml$",
    )


def _any_of(paths: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(paths)))
