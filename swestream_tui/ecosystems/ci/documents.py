"""YAML that somebody else wrote. Every scalar stays text, and a value of the wrong shape reads as empty."""

from collections.abc import Iterator
from functools import lru_cache

import yaml

Table = dict[str, object]
_MOST_CHARACTERS = 200_000
_MOST_MERGES = 100


@lru_cache(256)  # Neighbouring commits mostly have the same files.
def load(text: str) -> Table:
    """Empty for a file that is huge or no YAML. `3.10` stays `"3.10"`, and no tag makes an object."""
    if len(text) > _MOST_CHARACTERS:
        return {}
    try:
        return table(yaml.load(text, yaml.BaseLoader))
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError):
        return {}


def table(value: object, *keys: str) -> Table:
    """The mapping under these keys, with what `<<` merges into it."""
    sources, merged = [value], dict[str, object]()
    for source in sources:
        if isinstance(source, dict):
            merged = source | merged
            sources += items(source.get("<<"))[: max(_MOST_MERGES - len(sources), 0)]
    merged.pop("<<", None)
    return table(merged.get(keys[0]), *keys[1:]) if keys else merged


def items(value: object) -> list[object]:
    """A list as it is, and anything else as a list of one."""
    return value if isinstance(value, list) else [value] if value else []


def texts(value: object) -> list[str]:
    return [item for item in items(value) if isinstance(item, str)]


def text(value: object) -> str:
    return " ".join(texts(value))


def variables(value: object) -> dict[str, str]:
    """From a mapping, or from a list of `NAME=value`."""
    if isinstance(value, dict):
        return {name: each for name, each in table(value).items() if isinstance(each, str)}
    return {name.strip(): rest.strip() for name, mark, rest in (line.partition("=") for line in texts(value)) if mark}


def leaves(document: Table) -> Iterator[tuple[str, str]]:
    """Each scalar at any depth, with the key that it stands under. What an alias repeats is visited once."""
    queue: list[tuple[str, object]] = [("", document)]
    seen = set()
    for key, value in queue:
        if isinstance(value, str):
            yield key, value
        elif (key, id(value)) not in seen:
            seen.add((key, id(value)))
            queue += value.items() if isinstance(value, dict) else [(key, item) for item in items(value)]
