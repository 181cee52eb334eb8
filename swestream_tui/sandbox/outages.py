"""Reading a failed build's log for signs that a package index, and not the recipe, is at fault."""

import os
import re
from collections.abc import Collection

BUSY = r"\b(?:429|50[0234])\b.{0,40}(?:Too Many|Server Error|Bad Gateway|Unavailable|Time-?out)|\bE(?:429|50[0234])\b"
OFFLINE = (
    r"Temporary failure (?:in name resolution|resolving)|Could not resolve|dns error|EAI_AGAIN|ENOTFOUND|ECONNRESET"
    r"|ETIMEDOUT|[Cc]onnection (?:reset|refused|timed out)|Network is unreachable|error sending request|dial tcp"
    r"|UnknownHost|[Uu]nknown host|operation timed out|Read timed out|error reading a body from connection"
    r"|ECONNREFUSED"
)
DENIED = r"\b40[13]\b.{0,40}(?:Unauthorized|Forbidden|Credentials)|(?:Unauthorized|Forbidden) \(40[13]\)|\bE40[13]\b"
_BROKEN_OFF = r"timed out|ETIMEDOUT|ECONNRESET|[Cc]onnection reset|error reading a body from connection"
_UNDATED = "the package index gives no upload dates"
"""As sandboxes/python/dependencies.sh says it."""
_NOT_NETWORK = r"Could not resolve (?:dependenc|all |[\w.-]+:[\w.-]+:)"
"""Maven, Gradle and npm also use these words for a version that does not exist."""
_HOST = re.compile(r"https?://(?:[^/\s@]+@)?([-\w.]+(?::\d+)?)")
_INDEX_VARIABLES = (
    *("PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "UV_DEFAULT_INDEX", "UV_INDEX_URL"),
    *("NPM_CONFIG_REGISTRY", "GOPROXY", "CONDA_CHANNEL_ALIAS"),
)


def failing_index(log: str) -> str | None:
    """What went wrong with one of the indexes that the user has configured, if the log shows that.

    A host that only this repository names is its own affair, and may be gone for good.
    """
    if _UNDATED in log:
        return f"dependencies cannot be resolved as of the commit, since {_UNDATED}"
    indexes = {host for name in _INDEX_VARIABLES for host in _HOST.findall(os.environ.get(name, ""))}
    for sign, what in ((DENIED, "refuses access"), (f"{BUSY}|{OFFLINE}", "cannot be reached")):
        if host := _blamed(log, sign, indexes):
            return f"the package index {host} {what}"
    return None


def faltering_host(log: str, reached: Collection[str]) -> str | None:
    """What went wrong with a host that this same build has `reached`, and that is therefore not gone."""
    host = _blamed(log, _BROKEN_OFF, reached)
    return host and f"{host} answers only some of the time"


def _blamed(log: str, sign: str, suspects: Collection[str]) -> str | None:
    lines = re.sub(_NOT_NETWORK, "", log).split("\n")
    for number, line in enumerate(lines):
        if re.search(sign, line):
            # Tools wrap their messages, so the address may stand a little above the error.
            hosts = _HOST.findall(line) or _HOST.findall(" ".join(lines[max(number - 3, 0) : number]))[-1:]
            if host := next((host for host in hosts if host in suspects), None):
                return str(host)
    return None
