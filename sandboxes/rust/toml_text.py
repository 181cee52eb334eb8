"""Writing TOML, which Python can only read."""

import json


def dumps(manifest):
    """A manifest as TOML, with each table on one line."""
    return "".join(f"{_value(key)} = {_value(value)}\n" for key, value in manifest.items())


def _value(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_value(key)} = {_value(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_value, value)) + "]"
    return json.dumps(value, ensure_ascii=False, default=str)
