"""What an environment lacks, read from the message of a failed build or test."""

import re
from dataclasses import dataclass
from enum import StrEnum

from swestream_tui.domain.service import DEFAULT_PORTS, SQL_NAME, kinds_named


class Lack(StrEnum):
    SERVER = "server"
    """Named by its port, where that is known."""
    SERVICE = "service"
    """Named by its kind, or as `KIND:PORT`."""
    DATABASE = "database"
    ROLE = "role"
    EXTENSION = "extension"
    SERVER_FEATURE = "server feature"
    HOST = "host"
    MODULE = "Python module"
    PYTHON = "Python version"
    """The oldest that will do."""
    PACKAGE = "package"
    PROGRAM = "program"
    HEADER = "header"
    LIBRARY = "library"
    VARIABLE = "variable"
    SYSTEM_PACKAGES = "system packages"
    """A guess for when nothing is known: all those that the repository's CI installs."""


@dataclass(frozen=True)
class Cause:
    lack: Lack
    name: str = ""

    def __str__(self) -> str:
        match self.lack:
            case Lack.SERVER:
                program = f" ({_OTHER_SERVERS[self.name]})" if self.name in _OTHER_SERVERS else ""
                return (
                    f"the tests need a server on port {self.name}{program}" if self.name else "the tests need a server"
                )
            case Lack.SERVER_FEATURE if self.name[:1].isdigit():
                return f"the tests need a server of version {self.name} or later"
            case Lack.SERVER_FEATURE:
                return f"the tests need a server that has {self.name}"
            case Lack.HOST:
                return f"the tests need the host {self.name}" if self.name else "the tests need the network"
            case _:
                return f"the {self.lack} {self.name} is missing"


_OTHER_SERVERS = {
    "1433": "SQL Server",
    "2379": "etcd",
    "5672": "RabbitMQ",
    "9042": "Cassandra",
    "9092": "Kafka",
    "9200": "Elasticsearch",
    "11211": "memcached",
    "26257": "CockroachDB",
    "26379": "Redis Sentinel",
    "27017": "MongoDB",
}
_NOT_FOUND = r"(?i)(?:cannot|could not|unable to|failed to) (?:find|load) (?:the )?"
_SERVER = r"\b(?:redis|postgres(?:ql)?|mysql|mariadb)"
_OF_NO_CLIENT = r"(?is)^(?!.*(?:ImportError|pip install)).*?"
_SIGNS = (
    (Lack.DATABASE, rf"""database "({SQL_NAME})" does not exist|Unknown database '({SQL_NAME})'"""),
    (Lack.ROLE, rf'role "({SQL_NAME})" does not exist'),
    (Lack.EXTENSION, r'type "(hstore|citext|ltree|cube)" does not exist|(hstore) type not found'),
    (
        Lack.SERVER_FEATURE,
        r"""unknown command ['`]([\w.]{1,60})['`], with args|extension "([\w-]{1,60})" is not avail""",
    ),
    (
        Lack.SERVER_FEATURE,
        rf"{_OF_NO_CLIENT}(?:{_SERVER} version (?:required )?>= ?|requires {_SERVER} )(\d+(?:\.\d+)*)",
    ),
    (Lack.MODULE, r"No module named '?([\w-]{1,60})|could not import '(\w{1,60})"),
    (Lack.MODULE, r"(?:ImportError|ImproperlyConfigured): (?:Error loading )?(\w{1,60}) (?:is not installed|module)"),
    (Lack.PYTHON, r"(?i)python[- ]?(3\.\d{1,2})(?:\+| or (?:above|later|newer|higher))|python ?>= ?(3\.\d{1,2})\b"),
    (Lack.PACKAGE, r"Cannot find (?:module|package) '([^'./\s][^'\s]{0,99})"),
    (Lack.HEADER, r"([\w/.-]{1,60}\.h(?:pp)?): No such file"),
    (Lack.LIBRARY, r"(lib[\w+-]{1,40})[\d.]*\.so[\d.]*: cannot open shared object|cannot find -(l[\w+-]{1,40})"),
    (Lack.LIBRARY, rf"{_NOT_FOUND}(lib(?!rar|s\b)\w{{2,40}})"),
    (Lack.LIBRARY, rf"{_NOT_FOUND}(?!(?:the|shared|native|dynamic|standard|test) )(\w{{2,40}}) (?:shared )?library"),
    (Lack.PROGRAM, r"([\w.+-]{1,60}): (?:command )?not found|(\w+_config) executable not found"),
    (Lack.PROGRAM, r"No ([a-z][\w+-]{1,40}) (?:(?:executable|binary) (?:was )?found|was found\b(?s:.{0,100})\bPATH)"),
    (
        Lack.PROGRAM,
        r"""(?:^|[: ] )"?([a-z][\w+-]{1,40})"? is not (?:found|installed)\b[^.\n]{0,30}\b(?:on path|PATH)\b""",
    ),
    (Lack.PROGRAM, r"""exec: "([\w.+-]{1,60})": executable file not|spawn(?:Sync)? ([\w+-]{1,60}) ENOENT"""),
    (Lack.PROGRAM, r"""No such file or directory: '([\w+-]{1,60})'|Cannot run program "([\w+-]{1,60})\""""),
)
_NO_BROWSER = re.compile(
    r"CHROME_BIN|No binary for Chrom|Could not find Chrom|[Cc]hromedriver.{0,60}(?:PATH|not found)"
    r"|Unable to (?:obtain|locate) (?:driver for chrome|chromedriver)"
)
_REFUSED = re.compile(
    r"(?i)connection (?:to \S+ )?refused|ECONNREFUSED|Connect call failed|Error (?:99|111) connecting"
    r"|Is the server running|Can't connect to (?:local )?(?:MySQL )?server|Cannot assign requested address"
)
_PORT = re.compile(r"(?:localhost|127\.0\.0\.1|::1|0\.0\.0\.0)['\]]?(?::|, )(\d+)|\bport[ =](\d+)|\.s\.PGSQL\.(\d+)")
_FIRST_CHOSEN_PORT = 32768
"""From here on the system chose the port, so the server is the test's own."""
_UNREACHABLE = re.compile(
    r"(?i)failure in name resolution|Name or service not known|Could not resolve host|Failed to resolve '|dns error"
    r"|EAI_AGAIN|\bENOTFOUND|UnknownHost|Network is unreachable|dial tcp: lookup|could not translate host name"
)
_NO_ANSWER = re.compile(r"(?i)Failed to connect to|Could(?:n't| not) connect to|Connect(?:ion)? timed out|\bETIMEDOUT")
_HOSTS = (
    r"""(?:resolve host:|resolve|EAI_AGAIN|ENOTFOUND|UnknownHostException:|lookup|host name|host=)"""
    r""" ?['"]?([\w-]+\.[\w.-]*\w)""",
    r"\b(?:https?|git|ssh)://(?:[^/\s@]+@)?([\w.-]*\w)",
    r"""(?:connect(?:ing)? to|host name|EAI_AGAIN|ENOTFOUND) "?([\w.-]*\w)""",
)
_INSTALLER = re.compile(r"(?i)\b(?:pip|pypi|uv|npm|npx|npmjs|yarn|pnpm|maven|gradle|cargo|golang|crates)\b")


def cause_in(message: str) -> Cause | None:
    """The first thing that a message shows to be lacking."""
    if _NO_BROWSER.search(message):
        return Cause(Lack.SERVICE, "browser")
    for lack, sign in _SIGNS:
        if found := re.search(sign, message):
            return Cause(lack, _first_group(found))
    if _UNREACHABLE.search(message):
        # A build tool that wants the network lacks a package, and not a host.
        return None if _INSTALLER.search(message) else Cause(Lack.HOST, _host_in(message))
    if not _REFUSED.search(message):
        return None
    if found := _PORT.search(message):
        port = _first_group(found)[:5]
        return Cause(Lack.SERVER, port) if int(port) < _FIRST_CHOSEN_PORT else None
    return Cause(Lack.SERVER, next((str(DEFAULT_PORTS[kind]) for kind in kinds_named(message)), ""))


def unreachable_host(log: str) -> str | None:
    """The host that the end of a build's log shows to be out of reach, or "a host" if it does not name it."""
    lines = log.split("\n")
    for number, line in reversed(list(enumerate(lines))):
        if _UNREACHABLE.search(line) or _REFUSED.search(line) or _NO_ANSWER.search(line):
            # Tools wrap their messages, so the address may stand a little above the error.
            return next(filter(None, map(_host_in, reversed(lines[max(number - 6, 0) : number + 1]))), "a host")
    return None


def _host_in(text: str) -> str:
    return next((found[1][:100] for pattern in _HOSTS if (found := re.search(pattern, text))), "")


def _first_group(found: re.Match[str]) -> str:
    return next(filter(None, found.groups()))
