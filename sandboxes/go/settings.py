"""Corrects the solution's go.mod and go.work, so that the tests get their modules and no stand-ins for them."""

import json
import os
import subprocess
from pathlib import Path


def settle_module(folder, wanted):
    """Gives go.mod what the tests need, which a solver cannot know, and drops what the solver made up."""
    if not (found := _read(folder, "mod")):
        return
    present = {module["Path"] for module in found.get("Require") or ()}
    edits = [f"-require={path}@{at}" for path, at in wanted["requires"].items() if path not in present]
    # A module that took the name of an assertion library would supply that library's packages.
    if found["Module"]["Path"] not in wanted["names"]:
        edits.append(f"-module={wanted['names'][0]}")
    if _version(found.get("Go") or "") < _version(wanted["go"]):
        edits.append(f"-go={wanted['go']}")
    _edit(folder, "mod", edits + _dropped_replacements(found, wanted))
    if wanted["sums"]:
        with Path(folder, "go.sum").open("a") as file:
            file.write("\n" + wanted["sums"])


def settle_workspace(folder, wanted):
    """Drops the modules and replacements that neither side of the change has."""
    if found := _read(folder, "work"):
        used = (entry["DiskPath"] for entry in found.get("Use") or ())
        edits = [f"-dropuse={path}" for path in used if os.path.normpath(path) not in wanted["uses"]]
        _edit(folder, "work", edits + _dropped_replacements(found, wanted))


def _dropped_replacements(found, wanted):
    pairs = (["@".join(entry[side].values()) for side in ("Old", "New")] for entry in found.get("Replace") or ())
    return [f"-dropreplace={old}" for old, new in pairs if f"{old}={new}" not in wanted["replaces"]]


def _read(folder, kind):
    """None for a file that is missing or broken, which the build then reports."""
    if not Path(folder, f"go.{kind}").exists():
        return None
    shown = subprocess.run(["go", kind, "edit", "-json", f"go.{kind}"], cwd=folder, stdout=subprocess.PIPE)
    return None if shown.returncode else json.loads(shown.stdout)


def _edit(folder, kind, edits):
    if edits and subprocess.run(["go", kind, "edit", *edits, f"go.{kind}"], cwd=folder).returncode:
        raise SystemExit(f"{folder}/go.{kind} cannot be corrected, so no test is run.")


def _version(text):
    return [int(part) for part in text.replace("rc", ".").split(".") if part.isdigit()]
