"""Which of Debian's packages give a program, a header or a library that a build or a test did not find."""

import re
import shlex
from collections.abc import Iterable, Sequence

from swestream_tui import shipped
from swestream_tui.domain.recipe import Layer

LAYER = "system packages"
_KNOWN = {
    "bison": "bison|yacc",
    "default-libmysqlclient-dev": r"(mysql|mariadb)_config|(mysql/)?mysql\.h",
    "flex": "flex|lex",
    "gettext": "msgfmt|msgmerge|xgettext",
    "gnupg": "gpg",
    "graphviz": "dot|neato",
    "libbz2-dev": r"bzlib\.h|l(ib)?bz2",
    "libcairo2-dev": r"cairo\.h|libcairo",
    "libcurl4-openssl-dev": r"curl/curl\.h|curl-config|l(ib)?curl",
    "libffi-dev": r"ffi\.h|l(ib)?ffi",
    "libgl1": "libGL",
    "libglib2.0-0": "libglib-?|libgthread-?",
    "libjpeg-dev": r"jpeglib\.h|l(ib)?jpeg",
    "libkrb5-dev": r"krb5-config|gssapi/gssapi\.h",
    "libldap2-dev libsasl2-dev": r"lber\.h|ldap\.h|sasl/sasl\.h",
    "liblzma-dev": r"lzma\.h|l(ib)?lzma",
    "libpq-dev": r"pg_config|libpq-fe\.h|l(ib)?pq",
    "libsqlite3-dev": r"sqlite3\.h|l(ib)?sqlite3",
    "libssl-dev": r"openssl/\w+\.h|lssl|lcrypto",
    "libxml2-dev libxslt1-dev": r"libxml/\w+\.h|libxslt/\w+\.h|xml2-config|xslt-config",
    "libyaml-dev": r"yaml\.h|l(ib)?yaml",
    "mercurial": "hg",
    "openssh-client": "ssh|ssh-keygen|scp",
    "subversion": "svn|svnadmin",
    "zlib1g-dev": r"zlib\.h|lz",
}
_NAMESAKES = (
    "autoconf",
    "automake",
    "cmake",
    "file",
    "gfortran",
    "jq",
    "less",
    "m4",
    "rsync",
    "swig",
    "wget",
    "zip",
    "zsh",
)
_UNWANTED = re.compile(
    r"(crossbuild|.*i386|lib32|gcc|g\+\+|clang|llvm|lld|libc\+\+|python|pypy|openjdk|nodejs|npm|golang|rustc|cargo|texlive|latexmk"
    r"|qemu|wine|docker|valgrind|doxygen|lcov|gdb|postgresql|mysql-server|mariadb-server|redis|firefox"
    r"|chromium|google-chrome).*"
)
"""Toolchains and services come from the recipe, and the rest is large and seldom needed by a test."""


def wanted(named_by_ci: Iterable[str]) -> list[str]:
    return [name for name in named_by_ci if not _UNWANTED.fullmatch(name)]


def giving(missing: str, named_by_ci: Sequence[str]) -> list[str]:
    """Of CI's packages, those with a like name. It is empty if nothing is known to give what is missing."""
    if known := next((packages for packages, pattern in _KNOWN.items() if re.fullmatch(pattern, missing)), ""):
        return known.split()
    stem = re.split(r"[/._]", missing.lower().removeprefix("lib"))[0]
    alike = [name for name in wanted(named_by_ci) if len(stem) > 1 and name.removeprefix("lib").startswith(stem)]
    return alike or ([missing] if missing in _NAMESAKES else [])


def namesakes_of_library(name: str) -> list[str]:
    """What Debian may call a library's package. An `l` at the start is the name's own, or that of the linker's `-l`."""
    return [f"lib{re.sub(prefix, '', name.lower())}-dev" for prefix in ("^lib", "^l(ib)?")]


def layer(packages: Iterable[str]) -> Layer:
    head = f"packages=({shlex.join(sorted(set(packages)))})\n"
    return Layer(LAYER, head + shipped.read("sandboxes/runtime/system-packages.sh"))
