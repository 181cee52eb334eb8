"""What a project's own way of running its tests sets up, so that pytest can run them in the same surroundings."""

import posixpath
import re
import shlex
from dataclasses import dataclass, field

from swestream_tui.domain.change import Role
from swestream_tui.ecosystems.python import layout, pytest_settings, tox
from swestream_tui.ecosystems.python.files import Folder
from swestream_tui.ecosystems.python.manifests import Project
from swestream_tui.ecosystems.roles import role_of

SETTINGS_VARIABLE = "DJANGO_SETTINGS_MODULE"
_STARTS_DJANGO = re.compile(r"get_runner|DiscoverRunner|execute_from_command_line|call_command")
_STARTS_UNITTEST = re.compile(r"TextTestRunner|unittest\.main\(")
_PREPARES = re.compile(r"os\.environ(\[.*] *=[^=]|\.setdefault|\.update)|sys\.path|os\.chdir")
_STARTS_OTHERS = re.compile(r"\bpytest\.main\b|subprocess\.\w+\(.*(pytest|nose|unittest)|django_nose")
_CONFIGURES_DJANGO = re.compile(rf"settings\.configure\(|django\.setup\(|{SETTINGS_VARIABLE}")
_TAKES_MODULES = re.compile(r"""nargs=["']\*["']""")
_NAMES_SETTINGS = re.compile(rf"""(?:{SETTINGS_VARIABLE}["'\]]*\s*[=:,]\s*|--(?:settings|ds)[= ])["']?([\w.]+)""")
_COMMAND_FILES = re.compile(
    r"Makefile|[jJ]ustfile|noxfile\.py|\.travis\.yml|\.github/workflows/[^/]+|[^/]*test[^/]*\.sh"
)
_OURS = ("PYTHON", "PYTEST", "PATH", "COV", "PIP_", "REPORT", "HELPERS", "SWESTREAM")
"""The starts of variables that would disturb the runner."""


@dataclass
class Surroundings:
    """Every path is from the repository's root."""

    variables: dict[str, str] = field(default_factory=dict)
    defaults: list[str] = field(default_factory=list)
    """The variables that yield to the image's own, such as the address of one of its services."""
    path: list[str] = field(default_factory=list)
    """Folders from which the tests import."""
    folder: str = ""
    """Where the tests run, if not in the project's folder."""
    script: str = ""
    """A runner such as `runtests.py`. It runs until it would start the tests, and pytest then takes over."""
    takes_modules: bool = False
    """Whether the script is told which test modules will run. Some install only the apps of those."""
    django: bool = False
    """Whether Django and its test databases are ours to set up."""
    settings_file: str = ""

    def exports(self) -> list[str]:
        quoted = {name: shlex.quote(value) for name, value in self.variables.items()}
        quoted |= {name: f"${{{name}-{quoted[name]}}}" for name in self.defaults if name in quoted}
        return [f"export {name}={value}" for name, value in quoted.items()]


def read(folder: Folder, project: Project) -> Surroundings:
    environment = tox.read(folder)
    found = _of_tox(folder, environment)
    settings = pytest_settings.read(folder)
    conftests = [folder.text(name) for name in folder.names() if posixpath.basename(name) == "conftest.py"]
    if "pytest-django" in settings.plugins or any(map(_CONFIGURES_DJANGO.search, conftests)):
        return found
    declared = {requirement.name for group in (project.runtime, *project.groups.values()) for requirement in group}
    script = "" if "pytest-django" in declared else _script(folder, has_pytest=bool(settings.file or conftests))
    text = folder.text(script) if script else ""
    found.script, found.takes_modules = script and folder.path(script), bool(_TAKES_MODULES.search(text))
    found.django = _starts_django(text)
    if folder.snapshot.search(r"^(from|import) (django|rest_framework)\.test|pytest\.mark\.django_db"):
        _add_settings(found, folder, environment, guess=not found.django)
        found.django |= bool(found.settings_file) and "pytest-django" not in declared
    return found


def _of_tox(folder: Folder, environment: tox.Environment) -> Surroundings:
    home = posixpath.join("/testbed", folder.root).rstrip("/")
    values = {name: value.replace("{toxinidir}", home) for name, value in environment.variables.items()}
    variables = {
        name: value
        for name, value in values.items()
        if re.fullmatch(r"[A-Z][A-Z0-9_]*", name) and not name.startswith(_OURS) and "{" not in value
    }
    folders = {posixpath.dirname(name) for name in folder.names()}

    def existing(places: list[str]) -> list[str]:
        names = (posixpath.normpath(place.replace("{toxinidir}", ".")) for place in places)
        return [folder.path(name) for name in names if any(f"{each}/".startswith(f"{name}/") for each in folders)]

    path = existing(environment.variables.get("PYTHONPATH", "").split(":"))
    return Surroundings(variables, environment.defaults, path, "".join(existing([environment.folder])))


def _script(folder: Folder, has_pytest: bool) -> str:
    """The project's runner, if it is one that sets something up and that pytest can take over from."""
    names = [
        name for name in folder.names() if name.count("/") < 3 and layout.RUNNER.fullmatch(posixpath.basename(name))
    ]
    for name in sorted(names, key=lambda name: name.count("/")):
        text = folder.text(name)
        prepares = not has_pytest and _STARTS_UNITTEST.search(text) and _PREPARES.search(text)
        if (_starts_django(text) or prepares) and not _STARTS_OTHERS.search(text):
            return name
    return ""


def _starts_django(script: str) -> bool:
    return "django" in script and bool(_STARTS_DJANGO.search(script))


def _add_settings(found: Surroundings, folder: Folder, environment: tox.Environment, guess: bool) -> None:
    """Finds Django's settings module: one that a command names, or else one for tests, or else that of `manage.py`."""
    names = folder.names()
    commands = [f"{SETTINGS_VARIABLE}={environment.variables.get(SETTINGS_VARIABLE, '')}", *environment.commands]
    choices = _named(folder, commands)
    if guess:
        choices = choices or _named(folder, [folder.text(name) for name in names if _COMMAND_FILES.fullmatch(name)])
    # Tests that configure Django themselves would find it configured already.
    if guess and not choices and not _configures_itself(folder):
        managers = [name for name in names if posixpath.basename(name) == "manage.py"]
        managers = [name for name in sorted(managers, key=len) if role_of(name) is not Role.DOCS]
        choices = _for_tests(folder) or _named(folder, [folder.text(name) for name in managers])
    if not choices:
        return
    # Settings for SQLite need no server.
    module, name = min(choices, key=lambda choice: "sqlite" not in folder.text(choice[1]))
    root = name.removesuffix(".py").removesuffix("/__init__").removesuffix(module.replace(".", "/"))
    found.variables[SETTINGS_VARIABLE], found.settings_file = module, folder.path(name)
    found.path += [folder.path(root)] if root else []


def _named(folder: Folder, texts: list[str]) -> list[tuple[str, str]]:
    """The settings modules that the texts name, each with its file."""
    modules = dict.fromkeys(module for text in texts for module in _NAMES_SETTINGS.findall(text))
    names = sorted(folder.names(), key=len)
    return [
        (module, name)
        for module in modules
        for name in names
        if f"/{name}".endswith((f"/{module.replace('.', '/')}.py", f"/{module.replace('.', '/')}/__init__.py"))
    ]


def _for_tests(folder: Folder) -> list[tuple[str, str]]:
    """The settings modules that lie among the tests, each with its file."""
    names = set(folder.names())
    files = [name for name in names if re.search(r"settings[^/]*\.py$", name) and role_of(name) is Role.TEST]
    found = []
    for name in sorted(files, key=lambda name: (name.count("/"), name)):
        if re.search(r"(?m)^(INSTALLED_APPS|SECRET_KEY|DATABASES)\b", folder.text(name)):
            root = posixpath.dirname(layout.outermost_package(name, names) or name)
            found.append((posixpath.relpath(name, root or ".").removesuffix(".py").replace("/", "."), name))
    return found


def _configures_itself(folder: Folder) -> bool:
    return Role.TEST in map(role_of, folder.snapshot.search(r"^ {0,4}(settings\.configure|setup_test_environment)\("))
