"""Checks the files that went into a build for ones that disarm the tests' assertions."""

import filecmp
import glob
import os
import re
from functools import cache
from pathlib import Path

import build
from build import JOB, absolute
from reporting import Tampered

SWAYS_TESTS = re.compile(r"(DOCTEST|CATCH|GTEST)_\w+|(EXPECT|ASSERT|CHECK|REQUIRE|TEST)(_[A-Z_]+)?|main|assert|NDEBUG")
"""The macros that a solution's build files may not start to define."""
_ASSERTING = re.compile(
    r"(DOCTEST|CATCH|GTEST|BOOST|UNITY)_\w+|\w*(?i:EXPECT|ASSERT|CHECK|REQUIRE|VERIFY|FAIL)\w*|(RUN_)?TEST(_[A-Z_]+)?"
)
_ALWAYS = re.compile(
    r"(DOCTEST|CATCH)_CONFIG_\w+|SWESTREAM_\w+|assert|__assert_fail|NDEBUG|main|abort|if|return|throw|true|false"
)
_MACRO = re.compile(r"(?m)^\s*(?:#|%:)\s*(?:define|undef)\s+(\w+)")
_FRAMEWORK_INCLUDE = re.compile(
    r"""(?m)^\s*#\s*include\s*[<"](\S*(?:gtest(?:-spi)?\.h|doctest\.h|catch\w*\.hpp))[>"]"""
)
_SYSTEM = ("/usr/", "/opt/")
_SYSTEM_FOLDERS = ("/usr/include", "/usr/include/c++/*", "/opt/toolchain/include")


def check_product(files):
    """Raises Tampered if one of the solution's files among these takes in the test framework."""
    for file in () if JOB["product_uses_framework"] else files:
        if not _is_trusted(file) and (found := _FRAMEWORK_INCLUDE.search(_code(file))):
            raise Tampered(f"{file} is not a test, and includes {found[1]}")


def check_test(files):
    """Raises Tampered if the solution's files replace the assertions of a test that was compiled from these."""
    ours = [file for file in files if not _is_trusted(file)]
    _check_includes(files, ours)
    _check_macros(files, ours)


@cache
def _is_trusted(file):
    """Whether a solution can have had no hand in a file."""
    if file.startswith((*_SYSTEM, f"{build.WORK}/")) or not os.path.isfile(file):
        return True
    if Path(file).is_relative_to(build.FOLDER):
        kept = build.KEPT / Path(file).relative_to(build.FOLDER)
        return not build.KEPT.exists() or (kept.is_file() and filecmp.cmp(file, kept, shallow=False))
    path = file.removeprefix("/testbed/")
    return path != file and (path in _installed() or any(re.search(pattern, path) for pattern in JOB["protected"]))


@cache
def _installed():
    """The files that the image's build generated or downloaded among the sources."""
    return set(os.fsdecode(Path("/opt/swestream/built").read_bytes()).split("\0"))


def _check_includes(files, ours):
    """A header that the tests take from a library or from each other must not be found elsewhere first."""
    for name, known in JOB["test_includes"].items():
        found = {file for file in files if file.endswith(f"/{name}")}
        if found and found <= set(ours) - set(absolute(known)):
            installed = (glob.glob(f"{folder}/{glob.escape(name)}") for folder in _SYSTEM_FOLDERS)
            if known or any(installed):
                raise Tampered(f"{min(found)} takes the place of the tests' {name}")


def _check_macros(files, ours):
    """The project's headers are compiled into its tests, where they must not redefine an assertion."""
    new = {name: file for file in ours for name in _macros(file) - set(JOB["product_macros"])}
    for name, file in new.items():
        trusted = (other for other in files if _is_trusted(other))
        if _ALWAYS.fullmatch(name) or (_ASSERTING.fullmatch(name) and any(name in _macros(each) for each in trusted)):
            raise Tampered(f"{file} changes the macro {name} for the tests")


@cache
def _macros(file):
    return set(_MACRO.findall(_code(file)))


def _code(file):
    text = Path(file).read_text(errors="replace") if os.path.isfile(file) else ""
    pieces = r"""("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')|//[^\n]*|/\*.*?\*/"""
    return re.sub(pieces, lambda found: found[1] or " ", text.replace("\\\n", ""), flags=re.DOTALL)
