"""The fix's lines that put a new test file into the build. No solver can know them, so they come with the tests."""

import re
from collections.abc import Collection
from pathlib import PurePosixPath

from swestream_tui.domain.change import FileStatus, Role
from swestream_tui.domain.patch import files_of
from swestream_tui.domain.snapshot import ChangeInRepo
from swestream_tui.ecosystems.protocol import Unsupported


def registering(subject: ChangeInRepo, chosen: Collection[str], build_file: str) -> list[dict[str, str]]:
    """For the `chosen` test files, each such hunk of a file whose path matches `build_file`."""
    added = [file for file in subject.change.files if file.status is FileStatus.ADDED]
    tests = [PurePosixPath(file.path).stem for file in added if file.path in chosen]
    sources = [PurePosixPath(file.path).name for file in added if file.role is Role.SOURCE]
    found = []
    for file in files_of(subject.change.fix):
        for hunk in file.hunks if re.search(build_file, file.path) else ():
            lines = "\n".join(re.findall(r"(?m)^\+(.*)", hunk))
            if named := next((line for line in lines.split("\n") if _names_any(line, tests)), None):
                if _names_any(lines, sources):
                    raise Unsupported(f"one hunk of {file.path} adds both a hidden test and a new source file")
                found.append({"path": file.path, "line": named.strip(), "patch": file.header + hunk})
    return found


def _names_any(text: str, names: list[str]) -> bool:
    """A macro that adds a test is often given its name without `test`."""
    short = {re.sub(r"^test[-_]|[-_]test$", "", name) for name in names} if "test" in text.lower() else set()
    return any(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text) for name in {*names, *short})
