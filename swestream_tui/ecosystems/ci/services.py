"""The servers that a repository's CI, tox and Compose files declare, as services of a recipe."""

import re
import shlex
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from swestream_tui.domain.service import DEFAULT_PORTS, EXTENSIONS, SQL_NAME, Service, ServiceKind, kinds_named
from swestream_tui.ecosystems.ci import Workflows, may_be_set
from swestream_tui.ecosystems.ci.job import Container, Job

_SQL = {ServiceKind.POSTGRESQL, ServiceKind.MYSQL}
_NOT_A_SERVER = re.compile(r"exporter|admin|commander|insight|bouncer|proxy|sentinel|cluster|replica|slave|postgrest")
_DEBIANS = {ServiceKind.POSTGRESQL: (15, 99), ServiceKind.REDIS: (7, 0)}
"""A project that names a later version gets conda-forge's build."""
_REDIS_OPTIONS = ("requirepass", "databases", "notify-keyspace-events", "enable-debug-command", "enable-module-command")
_OWN_VARIABLES = {ServiceKind.POSTGRESQL: "^PG|_PG|PSQL", ServiceKind.MYSQL: "MYSQL", ServiceKind.REDIS: "REDIS"}
_SQL_VARIABLE = re.compile(r"(^|_)(DB|DATABASE|SQL)(_|$|[A-Z]{4}$)")
_MENTIONS = {
    ServiceKind.POSTGRESQL: "[Pp]ostgres|POSTGRES|psycopg",
    ServiceKind.MYSQL: "mysql|MySQL|MYSQL|mariadb",
    ServiceKind.REDIS: "[Rr]edis([^t]|$)|REDIS",
}
_ADDRESS = r"(postgres|mysql|mariadb)[a-z0-9+]*://"
_URL = re.compile(rf"""{_ADDRESS}(?:({SQL_NAME})(?::[^@\s"']*)?@)?(?:localhost|127\.0\.0\.1)?(?::\d+)?/({SQL_NAME})""")
_MOST_NAMES = 6


@dataclass(frozen=True)
class Declared:
    service: Service
    optional: bool
    """The tests also run without it: it is one back end among several, or they never speak of it."""


class DeclaredServices:
    """One server of each kind: that of the first job which has one."""

    def __init__(self, workflows: Workflows) -> None:
        self._workflows, self._snapshot = workflows, workflows.snapshot

    @cached_property
    def by_kind(self) -> dict[ServiceKind, Declared]:
        found: dict[ServiceKind, Declared] = {}
        tests, composed = self._workflows.test_jobs, self._workflows.compose_files
        for job in (*tests, *composed):
            for kind, container in _servers(job):
                if kind in found:
                    continue
                if job in tests:
                    users, optional = [job], kind in _SQL and _is_a_choice(kind, job)
                else:
                    users, optional = [job, *tests], not self._workflows.tests_with(_MENTIONS[kind])
                    optional |= kind in _SQL and any(_is_a_choice(kind, each) for each in tests)
                service = self._service(kind, container, users)
                found[kind] = Declared(service, optional or (job in tests and self._is_switched_on(service)))
        rivals = _SQL if found.keys() >= _SQL else set()
        return {kind: replace(each, optional=True) if kind in rivals else each for kind, each in found.items()}

    def service(self, kind: ServiceKind) -> Service:
        """The declared server, or else a plain one with the users and databases that the tests name."""
        if declared := self.by_kind.get(kind):
            return declared.service
        return self._service(kind, Container("", ""), [Job(), *self._workflows.test_jobs])

    def _is_switched_on(self, service: Service) -> bool:
        """Whether a job chooses this database by a variable, while another runs tests with none."""
        chosen = service.kind in _SQL and any(service.kind in kinds_named(value) for value in service.env.values())
        return chosen and not all(map(_servers, self._workflows.hosted_jobs))

    def _service(self, kind: ServiceKind, container: Container, jobs: list[Job]) -> Service:
        """`jobs` use the server, and the first of them declares it."""
        own = jobs[0]
        env = {name: value for job in reversed(jobs) for name, value in _variables(kind, container, job).items()}
        service = Service(kind, _version(kind, own.expand(container.image)), _port(kind, container, own), env=env)
        if kind is ServiceKind.REDIS:
            return replace(service, options=_redis_options(own.expand(container.command)))
        settings = [(name, value) for name, raw in container.env.items() for value in own.expand(raw)[:1]]
        settings += env.items()
        scripts = "\n".join(script for job in jobs for script in job.scripts)
        texts = (*env.values(), *map(self._snapshot.read, self._workflows.tests_with(_ADDRESS)[:20]))
        urls = [url for text in texts for url in _URL.findall(text) if kind in kinds_named(url[0])]
        databases = [value for name, value in settings if re.search(r"(DB|DATABASE)(_?NAME)?$", name)]
        databases += _created("database", scripts) + [url[2] for url in urls]
        service = replace(service, databases=_names(databases))
        if kind is ServiceKind.MYSQL:
            return service
        users = [value for name, value in settings if re.search(r"USER(NAME)?$", name)]
        users += _created("user|role", scripts) + [url[1] for url in urls]
        extensions = _names(name for name in _created("extension", scripts) if name in EXTENSIONS)
        return replace(
            service, users=_names(name for name in users if not name.startswith("pg_")), extensions=extensions
        )


def _servers(job: Job) -> list[tuple[ServiceKind, Container]]:
    """Those on their usual port come first."""
    started = []
    for words in job.commands():
        if words[:2] == ["docker", "run"]:
            env = dict(value.partition("=")[::2] for flag, value in pairwise(words) if flag in ("-e", "--env"))
            ports = tuple(value for flag, value in pairwise(words) if flag in ("-p", "--publish"))
            images = [word for flag, word in pairwise(words) if flag not in ("--name", "-v") and "=" not in word]
            started += [Container("", image, env, ports) for image in images if kinds_named(image)][:1]
        elif re.fullmatch(r"service|systemctl|/etc/init\.d/.+", words[0]) and {"start", "restart"} & set(words):
            started.append(Container("", " ".join(words).rpartition("/")[2]))
    found = []
    for container in (*job.containers, *started):
        image = next(iter(job.expand(container.image)), container.image).partition(":")[0].rpartition("/")[2]
        if not _NOT_A_SERVER.search(f"{container.name} {image}"):
            found += [(kind, container) for kind in (kinds_named(image) or kinds_named(container.name))[:1]]
    return sorted(found, key=lambda each: _port(each[0], each[1], job) != 0)


def _is_a_choice(kind: ServiceKind, job: Job) -> bool:
    """Whether only some of the job's matrix uses this server."""
    uses = ({kind in kinds_named(value) for value in values} for values in job.matrix.values())
    return {True, False} in uses


def _version(kind: ServiceKind, images: list[str]) -> str:
    """The newest of the major version that is named, so that few builds serve many projects."""
    tags = (re.search(r":(?:pg)?(\d\d?)(?:\.(\d+))?\b", image) for image in images)
    named = max(((int(tag[1]), int(tag[2] or 99)) for tag in tags if tag), default=(0, 0))
    return f"<{named[0] + 1}" if named > _DEBIANS.get(kind, named) else ""


def _port(kind: ServiceKind, container: Container, job: Job) -> int:
    for port in (each for written in container.ports for each in job.expand(written)):
        found = re.fullmatch(r"(?:[\d.]+:(?=\d+:))?(\d{4,5})(?::(\d{1,5}))?(?:/tcp)?", port)
        if found and int(found[2] or DEFAULT_PORTS[kind]) == DEFAULT_PORTS[kind] and 1024 <= int(found[1]) < 2**16:
            return 0 if int(found[1]) == DEFAULT_PORTS[kind] else int(found[1])
    return 0


def _variables(kind: ServiceKind, container: Container, job: Job) -> dict[str, str]:
    """Those by which the job's tests choose this server and find it. Its host name becomes the loopback address."""
    found = {}
    for name, values in job.variables().items():
        naming = [value for value in values if kind in kinds_named(value)]
        neutral = [value for value in values if not kinds_named(value) and "sqlite" not in value]
        its_own = re.search(_OWN_VARIABLES[kind], name) or kind in kinds_named(name)
        shared = kind in _SQL and _SQL_VARIABLE.search(name) and not kinds_named(name)
        chosen = naming or (values if its_own else neutral if shared else [])
        if chosen and may_be_set(name) and not re.search("VERSION|IMAGE|ARGS$|TAG$|^PGDATA$", name):
            found[name] = _on_loopback(name, chosen[0], container.name)
    return found


def _on_loopback(variable: str, value: str, host: str) -> str:
    if not host:
        return value
    if re.search("HOST|ADDR|SERVER", variable):
        value = re.sub(rf"^{re.escape(host)}(?=$|:\d)", "127.0.0.1", value)
    return re.sub(rf"(@|//|host=|tcp\(){re.escape(host)}(?=$|[/ )]|:\d+(?:$|[/?)]))", r"\g<1>127.0.0.1", value)


def _redis_options(commands: list[str]) -> tuple[str, ...]:
    """Only those that need no file and no other server."""
    with suppress(ValueError, IndexError):
        pairs = pairwise(shlex.split(commands[0]))
        return tuple(word for pair in pairs if pair[0].removeprefix("--") in _REDIS_OPTIONS for word in pair)
    return ()


def _created(what: str, scripts: str) -> list[str]:
    by_sql = re.findall(rf"""(?i)\bcreate +(?:{what}) +(?:if not exists +)?[\\"'`]*({SQL_NAME})""", scripts)
    program = {"database": "createdb", "user|role": "createuser"}.get(what)
    return by_sql + (re.findall(rf"(?m)\b{program}\b.* ({SQL_NAME}) *$", scripts) if program else [])


def _names(found: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted([name for name in dict.fromkeys(found) if re.fullmatch(SQL_NAME, name)][:_MOST_NAMES]))
