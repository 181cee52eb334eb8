"""Autoconf with Automake, whose Makefiles can say which tests there are and how each is started."""

import os
import re
import shlex
from functools import cached_property
from pathlib import Path

import build
from build import JOB, ROOT
from entry import Entry

_SHOW = "swestream-show: ; @: $(foreach name,$(.VARIABLES),$(if $(filter {},$(name)),$(info @$(name)=$($(name)))))"
_NAMES = "TESTS XFAIL_TESTS check_% noinst_PROGRAMS %_SOURCES %TESTS_ENVIRONMENT %LOG_COMPILER %LOG_FLAGS"
_NEEDED_BY_TESTS = ("check_LIBRARIES", "check_LTLIBRARIES", "check_SCRIPTS", "check_DATA")


def configure(options):
    """Makes the `configure` script if the repository lacks one, and runs it."""
    if (ROOT / "config.status").exists():
        return True
    if (ROOT / "configure.ac").exists() or (ROOT / "configure.in").exists():
        scripts = [name for name in ("autogen.sh", "bootstrap", "bootstrap.sh", "buildconf") if (ROOT / name).is_file()]
        commands = [["autoreconf", "-fi"], *(["env", "NOCONFIGURE=1", "bash", name] for name in scripts)]
        if not any(build.run(command, building=False) for command in commands) and not (ROOT / "configure").exists():
            return False
    return build.run(["bash", "./configure", *options], building=False)


class Automake:
    def __init__(self, options):
        self.options = options

    def configure(self):
        return configure(self.options)

    def build_product(self):
        return self._make(ROOT, "all")

    def build_tests(self, sources, has_scripts):
        self.build_product()
        for folder, values in self._makefiles.items():
            programs = values.get("check_PROGRAMS", "").split()
            holding = [name for name in programs if not set(sources).isdisjoint(_sources_of(name, folder, values))]
            if holding or has_scripts:
                self._make(folder, *(name for kind in _NEEDED_BY_TESTS for name in values.get(kind, "").split()))
                self._make(folder, *(programs if has_scripts else holding))

    def entries(self):
        for folder, values in self._makefiles.items():
            for test in values.get("TESTS", "").split():
                kind = os.path.splitext(test)[1][1:].upper()
                kind = f"{kind}_" if f"{kind}_LOG_COMPILER" in values else ""
                names = ("AM_TESTS_ENVIRONMENT", "TESTS_ENVIRONMENT", f"{kind}LOG_COMPILER", f"AM_{kind}LOG_FLAGS")
                start = " ".join([*(values.get(name, "") for name in names), shlex.quote(os.path.join(".", test))])
                path, excused = os.path.normpath(folder / test), test in values.get("XFAIL_TESTS", "").split()
                yield Entry(build.relative(path), ["bash", "-c", start], str(folder), {"srcdir": "."}, [path], excused)

    def _make(self, folder, *targets):
        return not targets or build.run(["make", "-k", "-j", os.environ["CPUS"], *targets], folder)

    @cached_property
    def _makefiles(self):
        """The variables of each Makefile that has tests, by its folder."""
        folders = [Path("/testbed", name) for name in JOB["automake_folders"]]
        shown = ["make", "-s", "--eval", _SHOW.format(_NAMES), "swestream-show"]
        texts = {folder: build.ask(shown, folder) for folder in folders if (folder / "Makefile").exists()}
        return {folder: dict(re.findall(r"(?m)^@(\w+)=(.*)", text)) for folder, text in texts.items()}


def _sources_of(program, folder, values):
    names = values.get(re.sub(r"[^\w@]", "_", program) + "_SOURCES", "").split()
    return [os.path.normpath(folder / name) for name in names]
