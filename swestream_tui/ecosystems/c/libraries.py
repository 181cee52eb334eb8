"""The Debian packages that a project's code asks for by its `#include` lines."""

import posixpath
import re

from swestream_tui.domain.change import Role
from swestream_tui.domain.snapshot import Snapshot
from swestream_tui.ecosystems.c import layout
from swestream_tui.ecosystems.roles import role_of

_DEBIAN = {
    "CUnit/": "libcunit1-dev",
    "archive.h": "libarchive-dev",
    "bzlib.h": "libbz2-dev",
    "check.h": "check",
    "cmocka.h": "libcmocka-dev",
    "criterion/": "libcriterion-dev",
    "curl/": "libcurl4-openssl-dev",
    "curses.h": "libncurses-dev",
    "ev.h": "libev-dev",
    "event2/": "libevent-dev",
    "expat.h": "libexpat1-dev",
    "ffi.h": "libffi-dev",
    "glib.h": "libglib2.0-dev",
    "gmp.h": "libgmp-dev",
    "gtest/": "libgmock-dev",
    "jansson.h": "libjansson-dev",
    "jpeglib.h": "libjpeg-dev",
    "json-c/": "libjson-c-dev",
    "libxml/": "libxml2-dev",
    "lz4.h": "liblz4-dev",
    "lzma.h": "liblzma-dev",
    "ncurses.h": "libncurses-dev",
    "oniguruma.h": "libonig-dev",
    "openssl/": "libssl-dev",
    "pcap.h": "libpcap-dev",
    "pcre.h": "libpcre3-dev",
    "pcre2.h": "libpcre2-dev",
    "png.h": "libpng-dev",
    "popt.h": "libpopt-dev",
    "readline/": "libreadline-dev",
    "sodium.h": "libsodium-dev",
    "sqlite3.h": "libsqlite3-dev",
    "uuid/": "uuid-dev",
    "uv.h": "libuv1-dev",
    "yaml.h": "libyaml-dev",
    "zlib.h": "zlib1g-dev",
    "zstd.h": "libzstd-dev",
}
"""By a header's name, or by its folder's."""
_INCLUDE = re.compile(r'(?m)^[ \t]*#[ \t]*include[ \t]*[<"]([^>"\n]+)')


def packages(snapshot: Snapshot, tests: bool = True) -> set[str]:
    """Never one whose header the repository has or generates, since that might be a later release of the project."""
    roles = (Role.SOURCE, Role.TEST) if tests else (Role.SOURCE,)
    found = snapshot.search(f'include[[:space:]]*[<"]({"|".join(_DEBIAN)})')
    users = (path for path in found if path.endswith(layout.CODE) and role_of(path) in roles)
    headers = {name for path in users if not layout.is_foreign(path) for name in _INCLUDE.findall(snapshot.read(path))}
    own = {posixpath.basename(path).partition(".h")[0] for path in snapshot.paths if ".h" in path}
    keys = {
        (name.partition("/")[0] + "/" if "/" in name else name): posixpath.basename(name) for name in sorted(headers)
    }
    return {_DEBIAN[key] for key, name in keys.items() if key in _DEBIAN and name.partition(".h")[0] not in own}
