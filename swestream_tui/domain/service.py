"""The servers, and the browser, that a project's tests need beside them."""

import re
from dataclasses import dataclass, field
from enum import StrEnum


class ServiceKind(StrEnum):
    POSTGRESQL = "postgresql"
    MYSQL = "mysql"
    """Served by MariaDB."""
    REDIS = "redis"
    BROWSER = "browser"
    """Headless Chromium and its driver. It is only installed: test runners start it themselves."""


DEFAULT_PORTS = {ServiceKind.POSTGRESQL: 5432, ServiceKind.MYSQL: 3306, ServiceKind.REDIS: 6379}
SQL_NAME = r"[A-Za-z0-9_][A-Za-z0-9_.-]{0,62}"
"""What a user, a database or an extension may be called."""
VARIABLE_NAME = r"[A-Za-z_][A-Za-z0-9_]*"
EXTENSIONS = ("btree_gin", "btree_gist", "citext", "cube", "hstore", "ltree", "pg_trgm", "pgcrypto", "uuid-ossp")
"""The extensions of PostgreSQL that the rules create when a project asks for them. They come with the server."""
_WORDS = {
    ServiceKind.POSTGRESQL: r"postg(?:res|is)|psycopg|asyncpg|pgsql|pgvector|timescale|^pg$",
    ServiceKind.MYSQL: r"mysql|mariadb|percona",
    ServiceKind.REDIS: r"(?<![a-z])(?:io|aio)?redis(?!t|c[ao]|p[al])|valkey",
}


@dataclass(frozen=True)
class Service:
    """One service of a recipe. It listens on the sandbox's own loopback, and a database takes any password."""

    kind: ServiceKind
    version: str = ""
    """A version of conda-forge's build, such as `=8.0` or `<15`, for PostgreSQL and Redis. Empty means Debian's."""
    port: int = 0
    """Zero means the usual one."""
    users: tuple[str, ...] = ()
    """PostgreSQL's superusers, besides `postgres`. MySQL takes any name."""
    databases: tuple[str, ...] = ()
    extensions: tuple[str, ...] = ()
    """Created in each of PostgreSQL's databases."""
    options: tuple[str, ...] = ()
    """More arguments for the server."""
    env: dict[str, str] = field(default_factory=dict)
    """The variables by which the tests find it, such as `DATABASE_URL`."""

    @property
    def listens_on(self) -> int:
        """Its port, or zero for the browser."""
        return self.port or DEFAULT_PORTS.get(self.kind, 0)


BROWSER = Service(ServiceKind.BROWSER)
START_SERVICES = "/usr/local/bin/start-services"
"""The command, in an image with servers, that starts those that are not running and waits for them."""


def kinds_named(text: str) -> list[ServiceKind]:
    """The servers that a text speaks of, by their own name or by a client's."""
    return [kind for kind, words in _WORDS.items() if re.search(words, text, re.IGNORECASE)]
