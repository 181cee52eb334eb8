"""Grades /testbed. It runs on the image's own Python, from the folder that it was unpacked in.

It exits 0 if every required test passed, and 1 if not. Unless it writes `verdicts`, it has broken and graded nothing.
"""

import json
import os
import sys
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
sys.path[:0] = [str(HERE), str(HERE / "helpers")]

import command  # noqa: E402
import compiled  # noqa: E402
import reports  # noqa: E402
import restore  # noqa: E402
import solution  # noqa: E402
from testbed_git import GitFailed  # noqa: E402


def grade(spec: dict[str, Any]) -> dict[str, Any]:
    """The results of the tests, or the `problem` that kept them from running."""
    patch = HERE / "solution.patch"
    try:
        changed = solution.apply(patch.read_bytes()) if patch.exists() else []
    except GitFailed as error:
        return {"problem": f"the patch does not apply: {error}"}
    try:
        restore.restore(spec, HERE)
        if (HERE / "first-step.sh").exists():
            run_first_step(spec)
    except (GitFailed, OSError) as error:
        return {"problem": f"the tests cannot be put in place: {error}"}
    report = run_tests(spec)
    wanted = report.results.keys() if spec["only"] is None else set(spec["only"])
    return {
        "results": [result for name, result in report.results.items() if name in wanted],
        "unloaded": dict(sorted(report.unloaded.items())),
        "tampered": report.tampered,
        "touched_protected": list(filter(restore.guard_of(spec), changed)),
    }


def run_first_step(spec: dict[str, Any]) -> None:
    """Whatever the step does to the tests is undone."""
    history = stamp(".git")
    command.run(spec, HERE, "first-step.sh", new_folder())
    if stamp(".git") != history:
        raise OSError("the step before the tests changed .git")
    restore.restore(spec, HERE)


def new_folder() -> Path:
    (folder := HERE / f"report-{os.urandom(8).hex()}").mkdir()
    return folder


def run_tests(spec: dict[str, Any]) -> reports.Report:
    folder = new_folder()
    stamps = {path: stamp(path) for path in spec["test_files"] if os.path.isfile(path)}
    command.run(spec, HERE, "command.sh", folder)
    if rewritten := [path for path, before in stamps.items() if stamp(path) != before]:
        return reports.Report(tampered=f"{rewritten[0]} was written to while the tests ran")
    return reports.read(folder)


def stamp(path: str) -> tuple[int, int] | None:
    """Changes whenever the file is written or replaced, even if it is then put back."""
    return (os.stat(path).st_ino, os.stat(path).st_ctime_ns) if os.path.exists(path) else None


def main() -> int:
    spec = json.loads((HERE / "spec.json").read_text())
    if spec["unprivileged"]:
        os.umask(0)
    cache = spec["compile_cache"]
    known = compiled.unpack(cache) if cache else set()
    answer = grade(spec)
    if "problem" in answer:
        print(reports.printable(answer["problem"]))
    elif answer["tampered"]:
        print(f"The tests were tampered with, so none passed: {reports.printable(answer['tampered'])}")
    outcomes = {name: outcome for name, outcome, _, _ in answer.get("results", ())}
    passed = {name: outcomes.get(name) == "passed" for name in spec["required"]}
    if "OUTPUT" in os.environ:
        added = compiled.pack(cache, known) if cache else b""
        Path(os.environ["OUTPUT"]).write_bytes(f"{json.dumps(answer)}\n".encode() + added)
    lines = (f"[{'PASSED' if good else 'FAILED'}] {name}\n" for name, good in passed.items())
    (HERE / "verdicts").write_text("".join(lines), encoding="utf-8")
    return 0 if passed and all(passed.values()) else 1


if __name__ == "__main__":
    status = main()
    sys.stdout.flush()
    os._exit(status)  # A stray process may still hold the pipe that the relay reads.
