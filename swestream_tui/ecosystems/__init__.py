"""The supported languages. Each is a package in this folder that offers an `ECOSYSTEM`."""

import posixpath
from functools import cache
from importlib import import_module

from swestream_tui.ecosystems.grammar import Grammar
from swestream_tui.ecosystems.protocol import Ecosystem, Unsupported
from swestream_tui.ecosystems.regions import RegionFinder

PACKAGES = ("c", "cpp", "go", "java", "node", "python", "rust")
"""Name a new language's package here. The packages are imported on first use, so that commands start quickly."""


@cache
def every() -> tuple[Ecosystem, ...]:
    return tuple(import_module(f"{__name__}.{name}").ECOSYSTEM for name in PACKAGES)


@cache
def languages() -> dict[str, str]:
    """The language of each source file suffix."""
    return {suffix: language for ecosystem in every() for suffix, language in ecosystem.languages.items()}


def for_language(language: str) -> Ecosystem:
    for ecosystem in every():
        if language in ecosystem.languages.values():
            return ecosystem
    raise Unsupported(f"{language} is not a supported language")


def region_finder(script: str) -> RegionFinder:
    return next(each.regions for each in every() if each.regions and each.regions.script == script)


def grammar_of(path: str) -> Grammar | None:
    """The grammar that parses a file, or None if the file is in no supported language."""
    suffix = posixpath.splitext(path)[1]
    return next((grammar for each in every() for grammar in each.grammars if suffix in grammar.suffixes), None)
