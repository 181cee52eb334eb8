"""The one grading script. Validation, `grade`, rollouts and every export run it."""

import base64
import gzip
import json
import math
from collections.abc import Sequence
from dataclasses import dataclass

from swestream_tui import shipped
from swestream_tui.domain.archive import archive
from swestream_tui.domain.patch import files_of
from swestream_tui.domain.recipe import TestPlan
from swestream_tui.domain.spec import TaskSpec

# The SWE-bench harness reads the lines between the two markers. The files travel as base64 because it rewrites scripts.
_SCRIPT = """#!/bin/bash
set +x
exec 2>&1
cd /testbed || exit 2
grader=$(/bin/mktemp -d)
/usr/bin/base64 -d <<'BUNDLE' | /bin/tar -xzm -C "$grader" || exit 2
{bundle}BUNDLE
/usr/bin/python3 -I -S -B "$grader/grader.py"
status=$?
[ -f "$grader/verdicts" ] || {{ echo 'The grader broke, so nothing was graded.'; exit 2; }}
echo '>>>>> Start Test Output'
/bin/cat "$grader/verdicts"
(exit $status)
echo '>>>>> End Test Output'
[ $status = 0 ]
"""
_GRADER_FILES = ("grader.py", "command.py", "compiled.py", "reports.py", "restore.py", "solution.py", "testbed_git.py")


@dataclass(frozen=True)
class Exam:
    """The tests to put to a checkout of `base`."""

    base: str
    plan: TestPlan
    patches: Sequence[str] = ()
    """The hidden tests, applied in this order."""
    required: Sequence[str] = ()
    """The script exits 0 only if each of these passed."""
    only: Sequence[str] | None = None
    """Run just the tests with these ids. None runs all that the plan chose."""
    clock_offset: int = 0
    """The seconds by which the tests' calendar is moved ahead."""
    fail_fast: bool = False
    """Whether the run may end as soon as one of `only` has failed. The rest then have no result."""

    @classmethod
    def of(cls, task: TaskSpec) -> "Exam":
        return cls(task.base_commit, task.plan, task.test_patches, task.f2p + task.p2p)


def script(exam: Exam, cpus: float, solution: bytes = b"", turn: int = 0, caching: bool = False) -> str:
    """A script that exits 0 if every required test passes, 1 if not, and 2 if it could not tell.

    Without a solution it grades /testbed as it stands. Equal arguments give equal text.
    """
    patched = (file.path for patch in exam.patches for file in files_of(patch))
    spec = {
        "base": exam.base,
        "hidden": [path for path in patched if path not in exam.plan.regions],
        # A run on base has none of the change's tests.
        "regions": exam.plan.regions if exam.patches else {},
        "protected": exam.plan.protected,
        "unprivileged": exam.plan.unprivileged,
        # Root can do as it likes to a file, so only an unprivileged run is watched.
        "test_files": exam.plan.files if exam.plan.unprivileged and not exam.plan.edits_tests else (),
        "clock_offset": exam.clock_offset,
        "required": exam.required,
        "only": exam.only,
        "fail_fast": exam.fail_fast,
        "cpus": math.ceil(cpus),
        "turn": turn,
        "compile_cache": exam.plan.compile_cache if caching else "",
    }
    texts = {
        **{name: shipped.read(f"sandboxes/grader/{name}") for name in _GRADER_FILES},
        **{f"helpers/{name}": text for name, text in exam.plan.helpers.items()},
        **{f"tests-{number}.patch": patch for number, patch in enumerate(exam.patches) if patch},
        "command.sh": exam.plan.command,
        "spec.json": json.dumps(spec),
    }
    if exam.plan.first_step:
        texts["first-step.sh"] = f"set -eo pipefail\n{exam.plan.first_step}"
    if exam.clock_offset:
        texts["clock.c"] = shipped.read("sandboxes/grader/clock.c")
    files = {name: text.encode() for name, text in texts.items()}
    if solution.strip():
        files["solution.patch"] = solution
    return _SCRIPT.format(bundle=base64.encodebytes(gzip.compress(archive(files), 3, mtime=0)).decode())


def task_script(task: TaskSpec) -> str:
    """The script that an export ships. It grades /testbed as a solver has left it."""
    return script(Exam.of(task), task.limits.cpus)
