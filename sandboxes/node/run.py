"""Puts the runner's settings in place, builds, runs the jobs of plan.json, and writes the results to $REPORT."""

import json
import os
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE))
import subset  # noqa: E402
from results import tidy, unloaded  # noqa: E402
from runners import RUNNERS, Job  # noqa: E402

LINKS = Path("/opt/project/link.sh")


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    path.write_bytes(content)


def settle(plan):
    for name in plan["removed"]:
        Path(name).unlink(missing_ok=True)
    for name, text in plan["settings"].items():
        write(Path(name), text.encode())
    for name, wanted in plan["manifests"].items():
        if (path := Path(name)).exists():
            found = json.loads(path.read_bytes())
            settled = {key: value for key, value in (found | wanted).items() if value is not None}
            if settled != found:
                write(path, json.dumps(settled, indent=2).encode())


def build(plan, tests):
    """A build runs the solver's scripts, which must not rewrite the tests. One that fails may have done enough."""
    kept = {path: path.read_bytes() for path in map(Path, tests) if path.exists()}
    for folder, command in plan["build"]:
        print(f"$ {command}", flush=True)
        subprocess.run(["bash", "-c", command], cwd=folder, env={**os.environ, "PATH": programs(folder)})
    for path, content in kept.items():
        if not path.exists() or path.read_bytes() != content:
            write(path, content)


def programs(folder):
    folder = Path(folder).absolute()
    return ":".join([*(f"{up}/node_modules/.bin" for up in (folder, *folder.parents)), os.environ["PATH"]])


def run(spec, ids):
    """The id, outcome, message and seconds of the tests in those of one job's files that were asked for."""
    asked = {file: names for file in spec["files"] if (names := subset.under(ids, f"{file}::")) != set()}
    sources = {os.path.abspath(spec["files"][file]): file for file in asked if os.path.exists(file)}
    wanted = {built: asked[file] for built, file in sources.items() if os.path.exists(built)}
    spec["env"]["PATH"] = programs(spec["folder"])
    results = RUNNERS[spec["runner"]](Job(spec), wanted) if wanted else []
    results += [unloaded(built, f"The build did not make {built}.") for built in sources if built not in wanted]
    return [
        (f"{sources[result.file]}::{result.name}", result.outcome, tidy(result.message), result.seconds or 0)
        for result in results
        if result.file in sources
    ]


def main():
    plan, ids = json.loads((HERE / "plan.json").read_text()), subset.requested()
    tests = [file for job in plan["jobs"] for file in job["files"]]
    if ids is not None and not any(subset.under(ids, f"{file}::") for file in tests):
        return
    if LINKS.exists():
        subprocess.run(["bash", LINKS])
    settle(plan)
    build(plan, tests)
    settle(plan)
    for number, spec in enumerate(plan["jobs"]):
        Path(os.environ["REPORT"], f"node-{number}.json").write_text(json.dumps(run(spec, ids)))


if __name__ == "__main__":
    main()
