"""The ladder of recipes. Each layer leaves what it compiled in Go's build cache, which is keyed by content."""

import shlex
from collections.abc import Iterator

from swestream_tui import shipped
from swestream_tui.domain.recipe import Layer, Recipe
from swestream_tui.domain.snapshot import ChangeInRepo, Snapshot
from swestream_tui.ecosystems.go import layout, modules, plan, selection, syntax
from swestream_tui.ecosystems.go.modules import Module

_MOST_WARMED = 30
"""A suite of up to this many more packages is likely to be run whole, so it is compiled once in the image."""
_ENV = {
    "GOPATH": "/opt/go",
    "GOCACHE": layout.BUILD_CACHE,
    "GOTOOLCHAIN": "local",
    "CGO_ENABLED": "1",
    "CC": "gcc",
    "CXX": "g++",
}
_TESTING = """\
/usr/bin/python3 -I "$INPUT/clock.py"
warm testing/internal/testdeps
go build testing/internal/testdeps"""
_VERSIONS = """\
go env GOVERSION
find /opt/go/pkg/mod -path /opt/go/pkg/mod/cache -prune -o -name '*@*' -prune -printf '%P\\n' 2>/dev/null | sort"""


def ladder(subject: ChangeInRepo) -> Iterator[Recipe]:
    packages = selection.packages(subject)
    roots = {package.module.folder: package.module for package in packages} or {".": modules.read(subject.merged, ".")}
    local = [module for root in roots.values() for module in modules.with_local(subject.merged, root)]
    imports = _imports(subject.base, [package.folder for package in packages], local)
    layers = [_layer("testing", _TESTING, {"clock.py": shipped.read("sandboxes/go/clock.py")}, _ENV)]
    if any(path.startswith("net/http") for path in imports):
        layers.append(_layer("net/http", "warm net/http/httptest"))
    if files := _manifests(subject, list(roots.values())):
        files["imports"] = "".join(f"{name}\n" for name in sorted(imports) if not _is_standard(name))
        layers.append(_layer("modules", shipped.read("sandboxes/go/modules.sh"), files))
    if files := _manifests(subject, selection.further_modules(subject, packages)):
        layers.append(_layer("other modules", shipped.read("sandboxes/go/other-modules.sh"), files))
    others = selection.others(subject, packages)
    warmed = packages + (others if len(others) <= _MOST_WARMED else [])
    standard = filter(_is_standard, _imports(subject.base, [package.folder for package in warmed], local) - {"C"})
    layers.append(
        _layer("standard library", shlex.join(["warm", "--", "testing", *sorted(set(standard) - {"testing"})]))
    )
    install = _install(subject, warmed)
    for name, minor in zip(("go-shared", "go-exact"), modules.versions(local, subject.date.date()), strict=True):
        yield Recipe(name, (f"go-nocgo=1.{minor}",), tuple(layers), install, _VERSIONS)


def _is_standard(package: str) -> bool:
    return "." not in package.partition("/")[0]


def _imports(snapshot: Snapshot, folders: list[str], local: list[Module]) -> set[str]:
    """What the packages and their tests import from outside the repository, directly or through its other packages."""
    files = list(filter(layout.is_built, snapshot.paths))
    queue, outside = list(folders), set()
    for folder in queue:
        own = (path for path in files if layout.folder_of(path) == folder)
        texts = (snapshot.read(path) for path in own if folder in folders or not path.endswith("_test.go"))
        for name in sorted({name for text in texts for name in syntax.imports(text)}):
            homes = [module for module in local if modules.provides(module.path, name)]
            if not (home := max(homes, key=lambda module: len(module.path), default=None)):
                outside.add(name)
            elif (inner := home.file("." + name.removeprefix(home.path))) not in queue:
                queue.append(inner)
    return outside


def _manifests(subject: ChangeInRepo, roots: list[Module]) -> dict[str, str]:
    manifests = {
        _manifest(modules.with_local(side, modules.read(side, root.folder)))
        for root in roots
        for side in (subject.base, subject.merged)
        if not modules.is_vendored(subject, root)
    }
    return {f"{number}.mod": text for number, text in enumerate(sorted(filter(None, manifests)))}


def _manifest(local: list[Module]) -> str:
    """A go.mod with only what decides the downloads. Empty if there are none."""
    main, own = local[0], {module.path for module in local}
    lines = {f"require {path} {at}" for module in local for path, at in module.requires.items() if path not in own}
    if not lines:
        return ""
    lines |= {f"replace {old} => {new}".replace("@", " ") for old, new in main.replaces.items() if "@" in new}
    # The module keeps its name, or a dependency that needs it would bring a release of the project itself.
    return "\n".join([f"module {main.path}", f"go {main.go or '1.16'}", *sorted(lines), ""])


def _install(subject: ChangeInRepo, packages: list[selection.Package]) -> Layer:
    """A package whose tests change is compiled again on both sides of the fix, so the image does without it."""
    steps = []
    retested = {layout.folder_of(file.path) for file in subject.change.files if file.path.endswith("_test.go")}
    folders = {layout.folder_of(path) for path in subject.base.paths if layout.is_built(path)}
    for package in packages:
        if package.folder not in folders:
            continue
        if not subject.base.read(package.module.file("go.mod")) and package.module.folder == ".":
            name = shlex.quote(package.module.path)
            steps.append(f"[ -e go.mod ] || {{ go mod init {name}; go mod tidy -e; }}")
            steps.append("printf '%s\\n' /go.mod /go.sum >>.git/info/exclude")
        flags = shlex.join(plan.flags(subject, package))
        warming = f"warm_imports {flags}" if package.folder in retested else f"warm {flags} -test ."
        steps.append(f"(cd {shlex.quote('./' + package.folder)} && {warming})")
    # With -mod=mod, Go completes go.mod and go.sum as it goes.
    return _layer("build", "\n".join(["mkdir -p .git/info", *steps, "git checkout -q -- ."]))


def _layer(name: str, script: str, files: dict[str, str] | None = None, env: dict[str, str] | None = None) -> Layer:
    overlay = {"overlay.py": shipped.read("sandboxes/go/overlay.py")}
    return Layer(name, shipped.read("sandboxes/go/cache.sh") + script, overlay | (files or {}), env or {})
