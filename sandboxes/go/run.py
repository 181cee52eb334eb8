"""Builds and runs the test binary of each package in plan.json, and writes the results to $REPORT."""

import json
import os
import sys
from pathlib import Path

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE))
import reporting  # noqa: E402
import settings  # noqa: E402
import subset  # noqa: E402
from compiler import Compiler, DoesNotCompile  # noqa: E402

BATCH = 25
"""This many binaries are built before any runs, so that none can rewrite another's tests. More would fill the disk."""


def batch_results(packages, compiler, ids):
    built = []
    for package in packages:
        try:
            built.append((package, compiler.build(package)))
        except DoesNotCompile as error:
            yield f"{package['name']}::", "unloaded", str(error), 0
    for package, binary in built:
        print(f"=== {package['name']}", flush=True)
        prefix = f"{package['name']}::"
        for name, *rest in binary.results(package["left_out"], subset.under(ids, prefix)):
            yield prefix + name, *rest
        binary.path.unlink(missing_ok=True)


def results():
    plan, ids = json.loads((HERE / "plan.json").read_text()), subset.requested()
    packages = [one for one in plan["packages"] if ids is None or subset.under(ids, f"{one['name']}::")]
    if not packages:
        return []
    for folder, wanted in plan["workspaces"].items():
        settings.settle_workspace(folder, wanted)
    for folder, wanted in plan["modules"].items():
        settings.settle_module(folder, wanted)
    compiler = Compiler(int(os.environ.get("SWESTREAM_CLOCK_OFFSET", 0)))
    batches = (packages[start : start + BATCH] for start in range(0, len(packages), BATCH))
    return [result for batch in batches for result in batch_results(batch, compiler, ids)]


if __name__ == "__main__":
    reporting.write("go-results.json", results)
