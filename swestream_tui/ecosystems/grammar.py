"""A tree-sitter grammar, as an ecosystem supplies it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Grammar:
    loader: str
    """The function that gives the compiled grammar, as `module:function`. It is imported on first use."""
    suffixes: tuple[str, ...]
