"""The command that runs a change's tests."""

import json
import re

from swestream_tui.domain.change import Role
from swestream_tui.domain.recipe import TestPlan
from swestream_tui.domain.snapshot import ChangeInRepo
from swestream_tui.ecosystems.go import layout, modules, selection, syntax
from swestream_tui.ecosystems.helpers import scripts
from swestream_tui.ecosystems.protocol import Unsupported

_COMMAND = 'GOPROXY=off GOSUMDB=off GOTOOLCHAIN=local GOENV=off /usr/bin/python3 -I "$HELPERS/run.py"'
_FAMILY = r"^(?:.*?::[^/]*|.*)"
_PROTECTED = (r"_test\.go$", r"(^|/)(testdata|tests?)/", layout.HELPERS)


def plan(subject: ChangeInRepo) -> TestPlan:
    packages = selection.packages(subject)
    if not packages:
        raise Unsupported("found no package with a file named *_test.go")
    used = {module.folder: module for one in packages for module in modules.with_local(subject.merged, one.module)}
    vendored = [module for module in used.values() if modules.is_vendored(subject, module)]
    spec = {
        "modules": {folder: _wanted(subject, module) for folder, module in used.items()},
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
    helpers = scripts("go", "reader.py", "run.py", "binary.py", "messages.py", "overlay.py")
    protected = [f"^{re.escape(module.file(name))}" for module in vendored for name in ("vendor", "go.mod")]
    if not any(file.path.endswith("go.work") for file in subject.change.files):
        protected.append(r"(^|/)go\.work$")
    return TestPlan(
        command=_COMMAND,
        helpers=helpers | {"plan.json": json.dumps(spec)},
        protected=(*_PROTECTED, *protected),
        touched=_touched(subject, packages),
        family=_FAMILY,
        files=tuple(package.name for package in packages),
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
        "go": module.go,
        "requires": {path: version for path, version in module.requires.items() if path not in base.requires},
        "replaces": [f"{left}={right}" for side in (base, module) for left, right in side.replaces.items()],
        "sums": "".join(f"{line}\n" for line in sorted(set(new) - set(old))),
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
