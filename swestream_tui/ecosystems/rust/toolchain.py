"""Choosing the release of Rust. A release is given by its minor number: 79 stands for 1.79."""

import re
from datetime import date

from swestream_tui.ecosystems.rust.cargo import Manifest
from swestream_tui.ecosystems.rust.layout import join, upwards

_OLDEST = 63
_KNOWN_RELEASE = 63, date(2022, 8, 11)
_DAYS_APART = 42
_SHARED_EVERY = 8
"""This makes 1.63, 1.71, 1.79 and so on the shared ones. Both 1.64 and 1.80 broke old releases of popular crates."""
_FIRST_WITH_DATES = 95
"""The first shared release whose Cargo can resolve dependencies as of a date."""


def current(day: date) -> int:
    """The stable release on a day."""
    minor, released = _KNOWN_RELEASE
    return max(_OLDEST, minor + (day - released).days // _DAYS_APART)


def shared(minor: int) -> int:
    """The next of the releases that each serve about a year of commits."""
    return minor + (_OLDEST - minor) % _SHARED_EVERY


def resolver(minor: int) -> int:
    """The release whose Cargo downloads the crates for a compiler."""
    return max(_FIRST_WITH_DATES, shared(minor))


def required(workspace: Manifest) -> int:
    """The oldest release that every package's `rust-version` allows."""
    return max([_OLDEST, *(_minor(package.setting("rust-version")) for package in workspace.members)])


def pinned(workspace: Manifest) -> int:
    """The release that a rust-toolchain file names, or 0. A nightly one counts for nothing."""
    names = (
        join(folder, name) for folder in upwards(workspace.folder) for name in ("rust-toolchain", "rust-toolchain.toml")
    )
    text = next(filter(None, map(workspace.snapshot.read, names)), "")
    channel = re.search(r"""(?m)^\s*(?:channel\s*=\s*["'])?(1\.\d+)""", text)
    return _minor(channel[1]) if channel else 0


def package(minor: int) -> str:
    """conda-forge lacks a few releases, and the newest shared one may be yet to come. The one before then serves."""
    return f"rust<1.{minor + 1}"


def _minor(version: str) -> int:
    found = re.match(r"1\.(\d+)", version)
    return int(found[1]) if found else 0
