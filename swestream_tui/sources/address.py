"""Where a repository is, as people write it."""

import re
from urllib.parse import urlsplit

_SCP = re.compile(r"(?:\w[-\w.]*@)?(\w[-\w.]*):(?!//|:)(.+)")
_SCHEMES = ("https", "http", "ssh", "git", "git+ssh", "file")


def split_url(url: str) -> tuple[str, list[str]] | None:
    """The host and the parts of the path, for any form of URL that git takes."""
    if url.lower().partition("://")[0] in _SCHEMES and "://" in url:
        try:
            parts = urlsplit(url)
        except ValueError:
            return None
        host, path = parts.hostname or "", parts.path
    elif found := _SCP.fullmatch(url):
        host, path = found[1].lower(), found[2]
    else:
        return None
    return host, [part for part in path.rstrip("/").removesuffix(".git").split("/") if part]


def hosted_name(url: str) -> str | None:
    host, parts = split_url(url) or ("", [])
    return "/".join(map(safe, parts[-2:])) if host and len(parts) > 1 else None


def local_name(folder: str) -> str:
    return f"local/{safe(folder.removesuffix('.git'))}"


def safe(name: str) -> str:
    """The name with only such characters as are safe in an id, a file's name and a command line."""
    return re.sub(r"[^-\w.]+", "-", name, flags=re.ASCII).lstrip("-.")[:100] or "repository"
