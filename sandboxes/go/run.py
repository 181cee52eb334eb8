"""Builds and runs the test binary of each package in plan.json, and writes the results to $REPORT."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE))
import console  # noqa: E402
import overlay  # noqa: E402
import subset  # noqa: E402
from binary import Binary  # noqa: E402


def version(text):
    return [int(part) for part in text.replace("rc", ".").split(".") if part.isdigit()]


def settle(folder, wanted):
    """Gives go.mod what the tests need, which a solver cannot know, and drops replacements that the solver made up."""
    shown = subprocess.run(["go", "mod", "edit", "-json"], cwd=folder, stdout=subprocess.PIPE)
    if shown.returncode:
        return
    found = json.loads(shown.stdout)
    present = {module["Path"] for module in found.get("Require") or ()}
    edits = [f"-require={path}@{at}" for path, at in wanted["requires"].items() if path not in present]
    for entry in found.get("Replace") or ():
        old, new = ("@".join(entry[side].values()) for side in ("Old", "New"))
        if f"{old}={new}" not in wanted["replaces"]:
            edits.append(f"-dropreplace={old}")
    if version(found.get("Go") or "") < version(wanted["go"]):
        edits.append(f"-go={wanted['go']}")
    if edits:
        subprocess.run(["go", "mod", "edit", *edits], cwd=folder)
    if wanted["sums"]:
        with Path(folder, "go.sum").open("a") as file:
            file.write("\n" + wanted["sums"])


def test(package, build, names):
    """Builds one package's tests, and runs those with these names."""
    folder = package["folder"]
    print(f"=== {package['name']}", flush=True)
    if not os.path.isdir(folder):
        return [("", "unloaded", f"There is no folder {folder}.", 0)]
    # Some tests know that they are tests by the name that `go test` gives their binary.
    path = Path(tempfile.mkdtemp(), f"{package['binary']}.test")
    _, text = console.run([*build, *package["flags"], "-o", path], cwd=folder, env={**os.environ, "GOGC": "400"})
    if not path.exists():
        return [("", "unloaded", text[:2000], 0)]
    return Binary(path, folder).results(package["left_out"], names)


def main():
    plan, ids = json.loads((HERE / "plan.json").read_text()), subset.requested()
    packages = [one for one in plan["packages"] if ids is None or subset.under(ids, f"{one['name']}::")]
    if not packages:
        return
    for folder, wanted in plan["modules"].items():
        if os.path.exists(f"{folder}/go.mod"):
            settle(folder, wanted)
    build = ["go", "test", "-c", "-vet=off", f"-overlay={overlay.write()}", f"-p={os.environ['CPUS']}"]
    for number, package in enumerate(packages):
        prefix = f"{package['name']}::"
        report = [(prefix + name, *rest) for name, *rest in test(package, build, subset.under(ids, prefix))]
        Path(os.environ["REPORT"], f"go-{number}.json").write_text(json.dumps(report))


if __name__ == "__main__":
    main()
