"""The packages that a repair adds. Only what the repository names is installed: a module's name proves nothing."""

import re
from collections.abc import Sequence
from datetime import timedelta

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from swestream_tui import shipped
from swestream_tui.domain.recipe import Layer
from swestream_tui.domain.service import ServiceKind
from swestream_tui.domain.snapshot import ChangeInRepo
from swestream_tui.ecosystems.ci import Workflows
from swestream_tui.ecosystems.protocol import MORE_PACKAGES
from swestream_tui.ecosystems.python import layout, manifests, requirements
from swestream_tui.ecosystems.python.files import Folder

_CLIENTS = {ServiceKind.POSTGRESQL: ("psycopg2", "psycopg", "asyncpg"), ServiceKind.MYSQL: ("pymysql", "MySQLdb")}
_PACKAGE_OF = {
    "attr": "attrs",
    "bs4": "beautifulsoup4",
    "cv2": "opencv-python(-headless)?",
    "git": "gitpython",
    "google": "protobuf",
    "mysql": "mysql-connector-python",
    "mysqldb": "mysqlclient",
    "pil": "pillow",
    "pkg-resources": "setuptools",
    "rest-framework": "djangorestframework",
    "sklearn": "scikit-learn",
}
"""For the modules whose package is not named after them."""


def more_packages(subject: ChangeInRepo, modules: Sequence[str], servers: Sequence[ServiceKind]) -> Layer | None:
    clients = [module for kind in servers for module in _CLIENTS.get(kind, ())]
    if not (modules or clients):
        return None
    project = manifests.read(Folder(subject.merged, layout.project_root(subject)))
    declared = [found for group in project.groups.values() for found in group]
    named = requirements.parse(Workflows(subject.merged).installed_by(r"pip[\d.]*")) + declared
    named = [found for found in named if found.name != project.name and not found.url]
    wanted = {str(found) for module in (*modules, *clients) for found in _giving(module, named)}
    if not wanted:
        return None
    files = {"wanted.txt": "".join(f"{line}\n" for line in sorted(wanted)), "project.txt": f"{project.name}\n"}
    head = f"day={subject.date.date() + timedelta(days=1)}\n"
    return Layer(MORE_PACKAGES, head + shipped.read("sandboxes/python/additions.sh"), files)


def _giving(module: str, named: list[Requirement]) -> list[Requirement]:
    """The first line for the module's package, and any others that are for other interpreters."""
    name = canonicalize_name(module)
    pattern = _PACKAGE_OF.get(name) or rf"(py|python-)?{re.escape(name)}(-binary|-?py|-python)?"
    matching = [found for found in named if re.fullmatch(pattern, found.name)]
    return list({str(found.marker): found for found in reversed(matching) if found.name == matching[0].name}.values())
