"""Putting the project itself into its image, so that tests import the code in /testbed."""

import posixpath
import shlex
from datetime import date

from swestream_tui import shipped
from swestream_tui.domain.recipe import Layer
from swestream_tui.domain.snapshot import ChangeInRepo
from swestream_tui.ecosystems.python import layout, native
from swestream_tui.ecosystems.python.files import Folder
from swestream_tui.ecosystems.python.manifests import Project


def layer(subject: ChangeInRepo, project: Project, day: date, build: bool) -> Layer:
    folder = Folder(subject.base, layout.project_root(subject))
    packages = _packages(subject, folder, project.name)
    steps = [enter(folder), shipped.read("sandboxes/python/project.sh")]
    if not build:
        steps.append("put_on_path")
    else:
        function = "install_compiled_project" if native.has_extensions(folder) else "install_project"
        steps.append(f"{function} --exclude-newer {day}T00:00:00Z" + ("" if project.computed else " --no-deps"))
    steps.append(shlex.join(["finish", *packages]))
    return Layer("install", "\n".join(steps) + "\n", {"probe.py": shipped.read("sandboxes/python/probe.py")})


def enter(folder: Folder) -> str:
    return f"cd {shlex.quote(posixpath.join('/testbed', folder.root))}"


def _packages(subject: ChangeInRepo, folder: Folder, name: str) -> list[str]:
    """The outermost packages that hold changed source, or else the one that is named after the project."""
    names = [name for name in folder.names() if name.endswith(".py")]
    packages = {layout.module_parts(name) for name in names if name.endswith("/__init__.py")}
    changed = (posixpath.relpath(path, folder.root or ".") for path in layout.changed_source(subject))
    found = set()
    for parts in (layout.module_parts(path) for path in changed):
        outermost = next((parts[:end] for end in range(1, len(parts) + 1) if parts[:end] in packages), ())
        if outermost and all(map(str.isidentifier, outermost)):
            found.add(".".join(outermost))
    namesake = name.replace("-", "_")
    if not found and (namesake,) in map(layout.module_parts, names):
        return [namesake]
    return sorted(found)
