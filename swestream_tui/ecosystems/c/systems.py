"""The build systems: which a project has, what each needs, and how it is told to build the tests."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from swestream_tui.domain.snapshot import Snapshot
from swestream_tui.ecosystems.c import layout
from swestream_tui.ecosystems.cpp.cmake import CMakeLists
from swestream_tui.ecosystems.cpp.layout import CMAKE_FILE

_TOP_FILES = {
    "cmake": ("CMakeLists.txt",),
    "meson": ("meson.build",),
    "automake": ("Makefile.am",),
    "make": ("GNUmakefile", "Makefile", "makefile", "Makefile.in"),
}
_OWN_FILES = {
    "cmake": CMAKE_FILE,
    "meson": r"(^|/)meson(\.build|[._]options(\.txt)?)$",
    "automake": r"(^|/)(configure\.(ac|in)|[^/]+\.am)$",
    "make": rf"{layout.MAKEFILE}|(^|/)configure\.(ac|in)$",
}
_AUTOTOOLS = ("autoconf", "autoconf-archive", "automake", "libtool")
_TESTS = re.compile(r"(?i)(build|enable|with)?[-_]?(unit[-_]?)?test(s|ing)?")
_NEEDLESS = re.compile(
    r"(?i)(build|enable|with)?[-_]?(docs?|documentation|man(pages)?|examples?|bench(marks?)?|valgrind)"
)


@dataclass(frozen=True)
class System:
    name: str
    root: str
    """The folder of its topmost file."""
    snapshot: Snapshot

    @cached_property
    def files(self) -> list[str]:
        inside = (path for path in self.snapshot.paths if path.startswith(self.root and f"{self.root}/"))
        return [path for path in inside if re.search(_OWN_FILES[self.name], path) and not layout.is_foreign(path)]

    @cached_property
    def text(self) -> str:
        return "\n".join(map(self.snapshot.read, self.files))

    @property
    def listed_tests(self) -> str | None:
        """The text that lists the tests. None for Make, which has no such list."""
        if self.name != "automake":
            return None if self.name == "make" else self.text
        lines = self.text.replace("\\\n", " ").split("\n")
        return "\n".join(line for line in lines if re.match(r"(?i)\s*\w*(test|check)\w*\s*\+?=", line))

    @property
    def toolchain(self) -> tuple[str, ...]:
        if self.name == "cmake":
            return "cmake=4" if CMakeLists([self.text]).needs_cmake4() else "cmake=3.31", "ninja"
        return ("meson=1.9", "ninja") if self.name == "meson" else ()

    @property
    def packages(self) -> set[str]:
        """Debian's packages of the tools that it runs."""
        tools = set(_AUTOTOOLS) if any(re.search(r"configure\.(ac|in)$", path) for path in self.files) else set()
        tools |= {"gettext", "autopoint"} if re.search("AM_GNU_GETTEXT|AM_ICONV", self.text) else set()
        own = [path for path in self.snapshot.paths if not layout.is_foreign(path)]
        return tools | ({"bison", "flex"} if any(path.endswith(layout.GRAMMARS) for path in own) else set())

    def options(self, tests: list[str], lean: bool) -> list[str]:
        """They switch on the tests with these names. A `lean` build leaves out what only costs time or needs a tool."""
        if self.name == "cmake":
            lists = CMakeLists(list(map(self.snapshot.read, self.files)))
            return list(dict.fromkeys([*lists.options(), *(f"-D{name}=ON" for name in lists.switches_around(tests))]))
        return list(self._meson_options() if self.name == "meson" else self._configure_options(lean))

    def _meson_options(self) -> Iterator[str]:
        for name, kind in re.findall(r"(?<!\w)option\s*\(\s*'([\w-]+)'[^)]*?type\s*:\s*'(boolean|feature)'", self.text):
            on, off = ("true", "false") if kind == "boolean" else ("enabled", "disabled")
            if _TESTS.fullmatch(name) or _NEEDLESS.fullmatch(name):
                yield f"-D{name}={on if _TESTS.fullmatch(name) else off}"

    def _configure_options(self, lean: bool) -> Iterator[str]:
        # Without it, Make would overlook an edit to a grammar or to the list of sources.
        yield from ["--enable-maintainer-mode"] if lean and "AM_MAINTAINER_MODE" in self.text else []
        yield from ["--disable-shared"] if lean and re.search("LT_INIT|PROG_LIBTOOL", self.text) else []
        for name in sorted(set(re.findall(r"AC_ARG_ENABLE\(\s*\[?([\w-]+)", self.text))):
            if _TESTS.fullmatch(name) or _NEEDLESS.fullmatch(name):
                yield f"--{'enable' if _TESTS.fullmatch(name) else 'disable'}-{name}"


def systems_in(folder: str, snapshot: Snapshot) -> list[System]:
    """Those whose topmost file lies in a folder. A Makefile beside Automake's is only its output."""
    paths = set(snapshot.paths)
    found = [name for name, tops in _TOP_FILES.items() if any(posixpath.join(folder, top) in paths for top in tops)]
    return [System(name, folder, snapshot) for name in found if name != "make" or "automake" not in found]
