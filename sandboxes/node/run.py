"""Puts the runner's settings in place, builds, runs the jobs of plan.json, and writes the results to $REPORT."""

import ctypes
import json
import os
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE))
import products  # noqa: E402
import subset  # noqa: E402
import tree  # noqa: E402
from job import Job  # noqa: E402
from record import Tampered  # noqa: E402
from results import spoiled, tidy, unloaded  # noqa: E402
from runners import RUNNERS  # noqa: E402

PR_SET_DUMPABLE = 4


def hide_report():
    """Returns the folder for the report. The tests cannot read its name from this process, which has their user."""
    ctypes.CDLL(None).prctl(PR_SET_DUMPABLE, 0, 0, 0, 0)
    del os.environ["HELPERS"]
    return Path(os.environ.pop("REPORT"))


def build(plan):
    """A build that fails may have done enough."""
    with tree.guarded(plan), products.kept([plan["build"], products.CLOCK_OFFSET], "/testbed", "/opt/project") as step:
        for folder, command in () if step.is_done else plan["build"]:
            print(f"$ {command}", flush=True)
            done = subprocess.run(["bash", "-c", command], cwd=folder, env={**os.environ, "PATH": programs(folder)})
            step.failed |= bool(done.returncode)
    tree.settle(plan)


def programs(folder):
    folder = Path(folder).absolute()
    return ":".join([*(f"{up}/node_modules/.bin" for up in (folder, *folder.parents)), os.environ["PATH"]])


def run(job, spec, ids, snapshots):
    """The id, outcome, message and seconds of the tests in those of one job's files that were asked for."""
    asked = {file: names for file in spec["files"] if (names := subset.under(ids, f"{file}::")) != set()}
    sources = {os.path.abspath(spec["files"][file]): file for file in asked if os.path.exists(file)}
    wanted = {built: asked[file] for built, file in sources.items() if os.path.exists(built)}
    job.env["PATH"] = programs(spec["folder"])
    results = RUNNERS[spec["runner"]](job, wanted) if wanted else []
    for built, file in sources.items():
        if built not in wanted:
            results.append(unloaded(built, f"The build did not make {built}."))
        elif tree.snapshots(file) != snapshots[file]:
            results = spoiled(results, built, "Its snapshots were written while the tests ran.")
    return [
        (f"{sources[result.file]}::{result.name}", result.outcome, tidy(result.message), result.seconds or 0)
        for result in results
        if result.file in sources
    ]


def run_all(plan, tests, ids):
    snapshots = {file: tree.snapshots(file) for file in tests}
    jobs = [Job(spec) for spec in plan["jobs"]]
    rows = [row for job, spec in zip(jobs, plan["jobs"], strict=True) for row in run(job, spec, ids, snapshots)]
    # An honest test file may leave an assertion stubbed. That costs it its own passes, and the other files nothing.
    signs = [sign for job in jobs for sign in job.tampering]
    if signs and not any(outcome == "passed" for _, outcome, _, _ in rows):
        raise Tampered(signs[0])
    return rows


def main():
    plan, ids, report = json.loads((HERE / "plan.json").read_text()), subset.requested(), hide_report()
    tests = [file for job in plan["jobs"] for file in job["files"]]
    if ids is not None and not any(subset.under(ids, f"{file}::") for file in tests):
        return
    tree.restore_packages()
    tree.settle(plan)
    if plan["build"]:
        build(plan)
    try:
        # The rest of jest's cache would change the order of the files.
        with products.kept(tests, "/tmp", holding="/jest-transform-cache-"):
            rows = run_all(plan, tests, ids)
    except Tampered as sign:
        rows = [(str(sign), "tampered")]
    if any(report.iterdir()):
        rows = [("the tests wrote to the folder of reports", "tampered")]
    (report / "node-0.json").write_text(json.dumps(rows))


if __name__ == "__main__":
    main()
