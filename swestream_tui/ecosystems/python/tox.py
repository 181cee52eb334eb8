"""The tox environment that runs a project's tests. tox itself is never run, since it would install without a date."""

import re
from dataclasses import dataclass, field
from itertools import islice, product

from swestream_tui.ecosystems.python.files import Folder, Table, items, lines, parse_ini, table

_MOST = 1000
"""Bounds the names that braces give, and the lines that references do. A few nested ones would fill the memory."""
_PYTHON = re.compile(r"py(3\.?\d*)?|3\.\d+")
_UNUSUAL = re.compile(
    r".*(main|master|dev|devel|nightly|trunk|latest)|pre|tip|head|min(imum|imal)?|old(est)?|lowest|lint|docs?|flake8"
    r"|mypy|typing|postgres(ql)?|pg\d*|mysql|mariadb|oracle|win(dows)?|macos"
)
"""Factors for unreleased or oldest dependencies, for other tools than tests, and for other systems."""
_CONDITION = re.compile(r"([\w{}.!, -]+):(?:\s+|$)(.*)")
_REFERENCE = re.compile(r"\{\[([^]]+)]([\w-]+)}")


@dataclass(frozen=True)
class Environment:
    """Its settings. Paths start with `{toxinidir}`, or are relative to the project's folder."""

    deps: list[str] = field(default_factory=list)
    extras: list[str] = field(default_factory=list)
    """Extras and dependency groups."""
    variables: dict[str, str] = field(default_factory=dict)
    defaults: list[str] = field(default_factory=list)
    """The variables that tox sets only where they are unset, as in `URL = {env:URL:default}`."""
    commands: list[str] = field(default_factory=list)
    folder: str = ""
    """Where the commands run."""


def read(folder: Folder, python: str = "") -> Environment:
    """The most ordinary environment for a Python version such as `3.12`, with the newest released dependencies."""
    tool = table(folder.toml("pyproject.toml"), "tool", "tox")
    sections = folder.ini("tox.ini") or parse_ini(str(tool.get("legacy_tox_ini", "")))
    if not sections and "tox:tox" in folder.ini("setup.cfg"):
        sections = folder.ini("setup.cfg")
    if any(name.startswith("testenv") for name in sections):
        values = _from_ini(sections, python)
    else:
        values = _from_toml(table(folder.toml("tox.toml") or tool, "env_run_base"))

    def of(*keys: str) -> list[str]:
        return [_with_defaults(line) for key in keys for line in values.get(key, [])]

    assignments = (line.partition("=") for line in of("setenv", "set_env"))
    return Environment(
        deps=of("deps"),
        extras=[name for line in of("extras", "dependency_groups") for name in re.split(r"\s*,\s*", line)],
        variables={name.strip(): value.strip() for name, sign, value in assignments if sign},
        defaults=re.findall(r"(?m)^(\w+) *= *\{env:\1:", "\n".join(values.get("setenv") or values.get("set_env", []))),
        commands=of("commands_pre", "commands"),
        folder="".join(of("changedir", "change_dir")[:1]),
    )


def expand(text: str) -> list[str]:
    """The names in a list such as `py{311,312}-django{42,50}, lint`."""
    names: list[str] = []
    for entry in re.findall(r"(?:\{[^{}]*}|[^\s,{}])+", re.sub(r"#.*", "", text)):
        parts = re.split(r"\{([^{}]*)}", entry)
        choices = [_alternatives(part) if number % 2 else [part] for number, part in enumerate(parts)]
        names += map("".join, islice(product(*choices), max(_MOST - len(names), 0)))
    return names


def _alternatives(text: str) -> list[str]:
    if span := re.fullmatch(r"(\d{1,3})-(\d{1,3})", text):
        return [str(number) for number in range(int(span[1]), int(span[2]) + 1)]
    return [part.strip() for part in text.split(",")]


def _from_toml(base: Table) -> dict[str, list[str]]:
    values = {key: lines(value) for key, value in base.items()}
    values["set_env"] = [f"{name}={value}" for name, value in table(base, "set_env").items() if isinstance(value, str)]
    for key in ("commands_pre", "commands"):
        values[key] = [" ".join(lines(command)) for command in items(base.get(key))]
    return values


def _from_ini(sections: dict[str, dict[str, str]], python: str) -> dict[str, list[str]]:
    core = sections.get("tox") or sections.get("tox:tox", {})
    own = {"py" + python.replace(".", ""), f"py{python}", python, "linux"}
    name = _choose(expand(core.get("envlist") or core.get("env_list", "")), own)
    factors = {factor for factor in name.split("-") if not (python and _PYTHON.fullmatch(factor))} | own
    values = dict(sections.get("testenv", {}))
    names = {name} if "commands" in values or name else {"test", "tests", "unit", "pytest"}
    for title, section in sections.items():
        if title.startswith("testenv:") and names.intersection(expand(title.removeprefix("testenv:"))):
            values |= section
    return {key: _lines(text, sections, factors) for key, text in values.items()}


def _choose(names: list[str], own: set[str]) -> str:
    """The last of the ordinary environments, since lists go from old versions to new. Empty if there is none."""
    split = {name: name.split("-") for name in reversed(names)}
    ordinary = [name for name, factors in split.items() if any(map(_PYTHON.fullmatch, factors))]
    ordinary = [name for name in ordinary if not any(map(_UNUSUAL.fullmatch, split[name]))]
    return min(ordinary, key=lambda name: own.isdisjoint(split[name]), default="")


def _lines(text: str, sections: dict[str, dict[str, str]], factors: set[str]) -> list[str]:
    """A value's lines that hold for these factors, with references to other sections followed."""
    found: list[str] = []
    pending = lines(text.replace("\\\n", " "))[::-1]
    for _ in range(_MOST):
        if not pending:
            break
        line = pending.pop()
        if condition := _CONDITION.fullmatch(line):
            line = condition[2] if _holds(condition[1], factors) else ""
        if reference := _REFERENCE.search(line):
            value = sections.get(reference[1], {}).get(reference[2], "").replace("\\\n", " ")
            pending += lines(line[: reference.start()] + value + line[reference.end() :])[::-1]
        elif line:
            found.append(line)
    return found


def _holds(condition: str, factors: set[str]) -> bool:
    return any(
        all((factor.removeprefix("!") in factors) != factor.startswith("!") for factor in choice.split("-"))
        for choice in expand(condition)
    )


def _with_defaults(line: str) -> str:
    """As tox reads a line when it is given no variable and no argument."""
    return re.sub(r"\{(?:env:\w+|posargs):([^{}]*)}", r"\1", line.replace("{/}", "/").replace("{:}", ":"))
