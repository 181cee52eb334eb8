"""Builds and runs the tests in plan.json, and writes the results to $REPORT."""

import json
import os
import sys
from collections import Counter
from functools import partial
from pathlib import Path

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE))
import canary  # noqa: E402
import cargo  # noqa: E402
import doctests  # noqa: E402
import libtest  # noqa: E402
import manifests  # noqa: E402
import modules  # noqa: E402
import products  # noqa: E402
import reporting  # noqa: E402
import subset  # noqa: E402
from edits import Edits  # noqa: E402


def home_of(target, name):
    """The module of hidden tests that holds a test. The solution's own tests have none."""
    module = name.split("::")[:-1]
    homes = (home for home in target["homes"] if module[: len(home["module"])] == home["module"])
    home = max(homes, key=lambda home: len(home["module"]), default=None)
    return home if home and (home["whole"] or home["module"] == module) else None


def id_of(target, name):
    home = home_of(target, name)
    return home and f"{home['file']}::{name}"


def narrowed(package, ids):
    """The package with only the targets and doctests that hold some of these tests."""
    if ids is None:
        return package
    targets = [each for each in package["targets"] if any(id_of(each, one.partition("::")[2]) == one for one in ids)]
    return package | {
        "targets": targets,
        "doctests": {one: text for one, text in package["doctests"].items() if one in ids},
    }


def prepare(plan, packages, edits):
    for path, wanted in plan["manifests"].items():
        edits.apply(path, partial(manifests.settled, Path(path).parent, **wanted))
    for path, wanted in plan["sources"].items():
        edits.apply(path, partial(modules.without_other_tests, wanted=wanted))
    homes = {
        (home["file"], *home["inline"]): (home, package["edition"])
        for package in packages
        for target in package["targets"]
        for home in target["homes"]
    }
    for home, edition in homes.values():
        edits.apply(home["file"], partial(modules.with_additions, home=home, edition=edition))
    for package in packages:
        for target in (each for each in package["targets"] if each["flag"].startswith("--test")):
            # Where a macro declares the modules, Cargo does not know that a new file is one of them.
            root, files = Path(target["root"]), (Path(home["file"]) for home in target["homes"])
            if root.exists() and any(file.exists() and file.stat().st_mtime >= cargo.IMAGE_TIME for file in files):
                root.touch()
        if package["doctests"]:
            edits.apply(package["library"], partial(doctests.planted, doctests=package["doctests"]))
    edits.watch([*plan["sources"], *plan["test_files"]])


def target_results(target, binary, ids):
    everything = libtest.listed(binary)
    names = [name for name in everything if (test := id_of(target, name)) and (ids is None or test in ids)]
    names, canaries = [name for name in names if canary.NAME not in name], set()
    if not binary.is_from_image:
        own = {name: canary.names(home_of(target, name)["module"]) for name in names}
        present = set(everything)
        names = [name for name in names if present.issuperset(own[name])]
        canaries = {each for name in names for each in own[name]}
    found = libtest.results(binary, [*names, *canaries], everything)
    if any(found[name][0] != "failed" for name in canaries):
        raise reporting.Tampered("a canary test that must fail did not")
    counts = Counter(found[name][0] for name in names)
    print(f"{target['root']}:", ", ".join(f"{n} {outcome}" for outcome, n in counts.items()) or "no test", flush=True)
    return [(id_of(target, name), *found[name]) for name in names]


def unloaded(target, cause):
    return [
        (f"{home['file']}::{''.join(f'{part}::' for part in home['module'])}", "unloaded", cause, 0)
        for home in target["homes"]
    ]


def run(packages, ids, edits):
    # All are built before any runs, so that no test can change what another is built from.
    # A build script may write among the sources.
    with products.kept([packages, products.CLOCK_OFFSET], "/testbed", os.environ.get("CARGO_TARGET_DIR", "/testbed")):
        built = [each for package in packages for each in cargo.build(package, package["targets"])]
    edits.check()
    for package in packages:
        if package["doctests"]:
            yield from doctests.results(package, package["doctests"])
    for target, binary in built:
        try:
            yield from unloaded(target, binary) if isinstance(binary, str) else target_results(target, binary, ids)
        except ChildProcessError as error:
            yield from unloaded(target, str(error))
    edits.check()


def results():
    plan, ids, edits = json.loads((HERE / "plan.json").read_text()), subset.requested(), Edits()
    packages = [narrowed(package, ids) for package in plan["packages"]]
    if not (packages := [package for package in packages if package["targets"] or package["doctests"]]):
        return []
    try:
        prepare(plan, packages, edits)
        return list(run(packages, ids, edits))
    finally:
        edits.undo()


if __name__ == "__main__":
    reporting.write("rust-results.json", results)
