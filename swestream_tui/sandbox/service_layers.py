"""The build steps that give an image its services."""

import json
from collections.abc import Sequence
from dataclasses import asdict

from swestream_tui import shipped
from swestream_tui.domain.recipe import Layer
from swestream_tui.domain.service import Service, ServiceKind

_DEBIAN = {
    ServiceKind.POSTGRESQL: "postgresql libpq-dev",
    ServiceKind.MYSQL: "mariadb-server libmariadb-dev libmariadb-dev-compat",
    ServiceKind.REDIS: "redis-server",
    ServiceKind.BROWSER: "chromium chromium-driver fonts-liberation",
}
CONDA_PACKAGES = {ServiceKind.POSTGRESQL: "postgresql", ServiceKind.REDIS: "redis-server"}
_BROWSER_VARIABLES = {
    **dict.fromkeys(("CHROME_BIN", "CHROMIUM_BIN", "CHROME_PATH", "PUPPETEER_EXECUTABLE_PATH"), "/usr/bin/chromium"),
    **dict.fromkeys(("PUPPETEER_SKIP_DOWNLOAD", "PUPPETEER_SKIP_CHROMIUM_DOWNLOAD"), "true"),
    "PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD": "1",
}


def program_layers(services: Sequence[Service]) -> list[Layer]:
    """One layer for each program. They hold nothing of a project, so that all repositories share them."""
    versions = {service.kind: service.version for service in reversed(services)}
    return [_program(kind, versions[kind]) for kind in ServiceKind if kind in versions]


def setup_layers(services: Sequence[Service]) -> list[Layer]:
    """The layer with the servers' users and databases, their variables, and the command that starts them."""
    env = {name: value for service in services for name, value in service.env.items()}
    servers = [asdict(service) | {"port": service.listens_on} for service in services if service.listens_on]
    if not servers:
        return [Layer("services", "", env=env)] if env else []
    if postgres := next((service for service in services if service.kind is ServiceKind.POSTGRESQL), None):
        # Its clients would ask for the name of the account, and the tests' user has none.
        env = {"PGUSER": "postgres", "PGPORT": str(postgres.listens_on)} | env
    files = {name: shipped.read(f"sandboxes/services/{name}") for name in ("prepare.py", "servers.py", "start.py")}
    files["services.json"] = json.dumps(servers)
    return [Layer("services", shipped.read("sandboxes/services/setup.sh"), files, env)]


def _program(kind: ServiceKind, version: str) -> Layer:
    if version:
        installer = shipped.read("sandboxes/runtime/toolchain.py").replace("/opt/toolchain", f"/opt/services/{kind}")
        files = {"packages": f"{CONDA_PACKAGES[kind]} {version}", "install.py": installer}
        return Layer(kind, f"kind={kind}\n{shipped.read('sandboxes/services/conda.sh')}", files)
    script = f"packages=({_DEBIAN[kind]})\n{shipped.read('sandboxes/services/debian.sh')}"
    if kind is ServiceKind.BROWSER:
        return Layer(kind, script + shipped.read("sandboxes/services/browser.sh"), env=_BROWSER_VARIABLES)
    return Layer(kind, script)
