"""What a project declares about itself, gathered from all its manifests."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from swestream_tui.ecosystems.python import layout, requirements, setup_py, tox
from swestream_tui.ecosystems.python.files import Folder, Table, items, lines, table


@dataclass
class Project:
    name: str = ""
    python: str = ""
    """The interpreters that it allows, as a specifier."""
    installable: bool = False
    computed: bool = False
    """Only building it tells all that it needs."""
    build: list[Requirement] = field(default_factory=list)
    runtime: list[Requirement] = field(default_factory=list)
    groups: dict[str, list[Requirement]] = field(default_factory=lambda: defaultdict(list))
    """Extras, dependency groups, tox environments and requirements files, by name."""

    def add(self, group: str, found: list[Requirement]) -> None:
        self.groups[canonicalize_name(group)] += found

    def add_extras(self, group: str, extras: list[str]) -> None:
        for extra in extras:
            self.add(group, self.groups.get(canonicalize_name(extra), []))


def read(folder: Folder, python: str = "") -> Project:
    """`python` is the interpreter's version, where it is known. It selects among tox's environments."""
    project = Project()
    pyproject = folder.toml("pyproject.toml")
    _setuptools(project, folder)
    _standard(project, folder, pyproject)
    _poetry(project, table(pyproject, "tool", "poetry"))
    _flit(project, table(pyproject, "tool", "flit", "metadata"))
    _environments(project, folder, table(pyproject, "tool"))
    _tox(project, folder, tox.read(folder, python))
    _requirements_files(project, folder)
    project.name = canonicalize_name(project.name)
    return project


def _setuptools(project: Project, folder: Folder) -> None:
    settings, script = folder.ini("setup.cfg"), folder.text("setup.py")
    options: Table = table(settings, "metadata") | table(settings, "options") | setup_py.arguments(script)
    needed = options.get("install_requires", [])
    project.installable = bool(script) or "options" in settings
    project.name = str(options.get("name") or "")
    project.python = str(options.get("python_requires") or "")
    project.computed = needed is None or None in items(needed) or "file:" in str(needed) or "pbr" in options
    project.runtime += requirements.parse(lines(needed))
    project.build += requirements.parse(lines(options.get("setup_requires")))
    project.add("test", requirements.parse(lines(options.get("tests_require"))))
    for key, entries in (table(settings, "options.extras_require") | table(options, "extras_require")).items():
        extra, _, marker = key.partition(":")
        found = requirements.parse(f"{entry} ; {marker}" if marker else entry for entry in lines(entries))
        if extra:
            project.add(extra, found)
        else:
            project.runtime += found


def _standard(project: Project, folder: Folder, pyproject: Table) -> None:
    declared = table(pyproject, "project")
    project.installable |= bool(declared) or "build-backend" in table(pyproject, "build-system")
    project.installable &= table(pyproject, "tool", "uv").get("package") is not False
    project.name = str(declared.get("name", project.name))
    project.python = str(declared.get("requires-python", project.python))
    project.computed |= "dependencies" in lines(declared.get("dynamic"))
    project.build += requirements.parse(lines(table(pyproject, "build-system").get("requires")))
    project.runtime += requirements.parse(lines(declared.get("dependencies")))
    for name in lines(table(pyproject, "tool", "setuptools", "dynamic", "dependencies").get("file")):
        project.runtime += requirements.from_file(folder, name)
    groups = table(pyproject, "dependency-groups")
    for source in (
        table(declared, "optional-dependencies"),
        groups,
        table(pyproject, "tool", "pdm", "dev-dependencies"),
    ):
        for name, entries in source.items():
            project.add(name, requirements.parse(lines(entries)))
    for name in groups:
        project.add_extras(name, _included(groups, name))


def _included(groups: Table, name: str) -> list[str]:
    found = [name]
    for group in found:
        named = (str(table(entry).get("include-group", name)) for entry in items(groups.get(group)))
        found += [other for other in named if other not in found]
    return found[1:]


def _poetry(project: Project, poetry: Table) -> None:
    if not poetry:
        return
    dependencies = table(poetry, "dependencies")
    optional = {name: value for name, value in dependencies.items() if table(value).get("optional")}
    project.installable = poetry.get("package-mode") is not False
    project.name = str(poetry.get("name", project.name))
    project.python = project.python or requirements.poetry_range(str(dependencies.get("python", "")))
    project.runtime += requirements.from_poetry({k: v for k, v in dependencies.items() if k not in optional})
    project.add("dev", requirements.from_poetry(table(poetry, "dev-dependencies")))
    for name, group in table(poetry, "group").items():
        project.add(name, requirements.from_poetry(table(group, "dependencies")))
    for name, members in table(poetry, "extras").items():
        project.add(name, requirements.from_poetry({k: v for k, v in optional.items() if k in lines(members)}))


def _flit(project: Project, metadata: Table) -> None:
    project.name = str(metadata.get("dist-name", metadata.get("module", project.name)))
    project.python = str(metadata.get("requires-python", project.python))
    project.runtime += requirements.parse(lines(metadata.get("requires")))
    for name, entries in table(metadata, "requires-extra").items():
        project.add(name, requirements.parse(lines(entries)))


def _tox(project: Project, folder: Folder, environment: tox.Environment) -> None:
    installs = [command for command in environment.commands if "pip install" in command]
    entries = [entry for command in installs for entry in re.findall(r"""-r ?\S+|(?<=[ "'])\.\[\S+]""", command)]
    project.add("test", requirements.expand(folder, environment.deps + entries))
    project.add_extras("test", environment.extras)
    if any(re.match(r"(poetry|pdm|pipenv|uv) (install|sync)", command) for command in environment.commands):
        project.add_extras("test", ["dev"])


def _environments(project: Project, folder: Folder, tool: Table) -> None:
    """What Hatch, uv and Pipenv install to run the tests."""
    for name, hatch in table(tool, "hatch", "envs").items():
        entries = lines(table(hatch).get("dependencies")) + lines(table(hatch).get("extra-dependencies"))
        project.add("dev" if name == "default" else name.removeprefix("hatch-"), requirements.parse(entries))
    pipfile = folder.toml("Pipfile")
    project.add("dev", requirements.parse(lines(table(tool, "uv").get("dev-dependencies"))))
    project.add("dev", requirements.from_poetry(table(pipfile, "dev-packages")))
    project.runtime = project.runtime or requirements.from_poetry(table(pipfile, "packages"))


def _requirements_files(project: Project, folder: Folder) -> None:
    names = [name for name in folder.names() if name.count("/") < 2 and layout.REQUIREMENTS.fullmatch(name)]
    for name in names:
        stem = name.rpartition(".")[0]
        if "constraints" in name or (name != f"{stem}.txt" and f"{stem}.txt" in names):
            continue
        group = "-".join(word for word in re.split(r"[-_./]", stem) if word and word != "requirements")
        found = requirements.from_file(folder, name)
        if group not in ("", "base", "main", "prod", "common", "runtime", "default"):
            project.add(group, found)
        elif project.computed or not project.installable:
            project.runtime += found
        else:
            project.add("dev", found)
