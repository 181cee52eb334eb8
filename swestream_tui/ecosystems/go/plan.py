"""The command that runs a change's tests."""

import json
import re
from collections.abc import Iterable

from swestream_tui.domain.change import Role
from swestream_tui.domain.recipe import TestPlan
from swestream_tui.domain.snapshot import ChangeInRepo
from swestream_tui.ecosystems.go import layout, modules, protection, selection, syntax
from swestream_tui.ecosystems.helpers import scripts
from swestream_tui.ecosystems.protocol import Unsupported

# With `exec`, no shell stays behind whose variables would tell the tests where the report goes.
_COMMAND = 'GOPROXY=off GOSUMDB=off GOTOOLCHAIN=local GOENV=off exec /usr/bin/python3 -I "$HELPERS/run.py"'
_BUILDING = ("compiler.py", "settings.py", "overlay.py", "clock.py", "rename.go")
_RUNNING = ("run.py", "binary.py", "messages.py", "reader.py")
_FAMILY = r"^(?:.*?::[^/]*|.*)"
_NOT_GO = re.compile(r"\.(?:[ch](?:c|h|pp|xx)?|inc|[sS])$")
"""Go's cache does not notice a change to such a file where a package includes it from another folder."""


def plan(subject: ChangeInRepo, more: Iterable[str] = ()) -> TestPlan:
    affected, asked = selection.packages(subject), set(more)
    if not affected:
        raise Unsupported("found no package with a file named *_test.go")
    others = selection.others(subject, affected) if asked else []
    packages = affected + [package for package in others if package.name in asked]
    used = {module.folder: module for one in packages for module in modules.with_local(subject.merged, one.module)}
    workspaces = [file.path for file in subject.change.files if file.path.rpartition("/")[2] == "go.work"]
    spec = {
        "modules": {folder: _wanted(subject, module) for folder, module in used.items()},
        "workspaces": {layout.folder_of(path): _wanted_in_workspace(subject, path) for path in workspaces},
        "packages": [
            {
                "folder": package.folder,
                "name": package.name,
                "binary": re.sub(r"/v\d+$", "", package.name).rpartition("/")[2],
                "flags": flags(subject, package),
                "left_out": package.left_out,
            }
            for package in packages
        ],
    }
    helpers = scripts("go", *_BUILDING, *_RUNNING) | scripts("shared", "reporting.py")
    return TestPlan(
        command=_COMMAND,
        helpers=helpers | {"plan.json": json.dumps(spec)},
        protected=protection.patterns(subject, used.values(), workspaces),
        touched=_touched(subject, affected),
        family=_FAMILY,
        files=tuple(package.name for package in packages),
        unprivileged=True,
        compile_cache="" if any(map(_NOT_GO.search, subject.merged.paths)) else layout.BUILD_CACHE,
    )


def flags(subject: ChangeInRepo, package: selection.Package) -> list[str]:
    if modules.workspace(subject.merged, package.module):
        mode = "readonly"
    else:
        mode = "vendor" if modules.is_vendored(subject, package.module) else "mod"
    return [f"-mod={mode}", *([f"-tags={','.join(package.tags)}"] if package.tags else [])]


def _wanted(subject: ChangeInRepo, module: modules.Module) -> dict[str, object]:
    base = modules.read(subject.base, module.folder)
    old, new = (side.read(module.file("go.sum")).splitlines() for side in (subject.base, subject.merged))
    return {
        "names": [module.path, base.path],
        "go": module.go,
        "requires": {path: version for path, version in module.requires.items() if path not in base.requires},
        "replaces": [f"{left}={right}" for side in (base, module) for left, right in side.replaces.items()],
        "sums": "".join(f"{line}\n" for line in sorted(set(new) - set(old))),
    }


def _wanted_in_workspace(subject: ChangeInRepo, path: str) -> dict[str, list[str]]:
    texts = [side.read(path) for side in (subject.base, subject.merged)]
    return {
        "uses": [folder for text in texts for folder in modules.uses(text)],
        "replaces": [f"{left}={right}" for text in texts for left, right in modules.replacements(text).items()],
    }


def _touched(subject: ChangeInRepo, packages: list[selection.Package]) -> tuple[str, ...]:
    """A test that only moves to another file of its package is not touched."""
    touched = []
    changed = [file.path for file in subject.change.files if file.role is Role.TEST and file.path.endswith("_test.go")]
    for package in packages:
        files = [path for path in changed if layout.folder_of(path) == package.folder]
        old, new = (
            {name: body for path in files for name, body in syntax.tests(side.read(path)).items()}
            for side in (subject.base, subject.merged)
        )
        touched += [f"{package.name}::{name}" for name, body in new.items() if body != old.get(name)]
    return tuple(touched)
