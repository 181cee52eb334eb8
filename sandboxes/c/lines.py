"""Reading the results that a test prints: as TAP, as Unity does, or with each outcome in square brackets."""

import re
from collections import namedtuple

Line = namedtuple("Line", "name outcome message seconds", defaults=["", 0])

_TAP = re.compile(r"(?m)^(not )?ok\b[ \t]*(\d*)[ \t]*(?:- )?(.*)((?:\n(?:#|[ \t]).*)*)")
_TAP_PLAN = re.compile(r"(?m)^1\.\.(\d+)")
_TAP_DIRECTIVE = re.compile(r"(?i)(?:^|\s)#\s*(?:skip\w*|todo)\b:?\s*(.*)")
_UNITY = re.compile(r"(?m)([^\s:]+:\d+):(\w+):(PASS|FAIL|IGNORE)\b:?(.*)")
_BRACKETS = re.compile(r"(?m)^\[ *(ok|OK|err|FAILED|skip|SKIPPED|ignore) *\]:? (.+)((?:\n(?![\[\n]).*)*)")
_TIME = re.compile(r" \((\d+) ms\)$")
_TOTALS = re.compile(r"\d+ (FAILED )?(test|TEST)")
_GAVE_UP = re.compile(r"(?m)^(Bail out!|\[(exception|TIMEOUT)\]).*(\n.*){0,5}")
_OUTCOMES = {"ok": "passed", "pass": "passed", "err": "failed", "fail": "failed", "failed": "failed"}


def read(text):
    text = text.replace("\r\n", "\n")
    return [*(_tap(text) if _TAP_PLAN.search(text) else ()), *unity(text), *_brackets(text)]


def cut_short(text):
    """What shows that the runner stopped before its last test. Empty if nothing does."""
    if found := _GAVE_UP.search(text):
        return found[0]
    planned, ran = sum(map(int, _TAP_PLAN.findall(text))), len(_TAP.findall(text))
    return f"{ran} of the {planned} planned tests ran." if ran < planned else ""


def unity(text):
    for place, name, word, message in _UNITY.findall(text):
        yield Line(name, _outcome(word), f"{place}:{message}")


def _tap(text):
    for place, (denied, number, title, notes) in enumerate(_TAP.findall(text), 1):
        directive = _TAP_DIRECTIVE.search(title)
        name = title[: directive.start() if directive else None].strip() or number or str(place)
        if directive:
            yield Line(name, "skipped", directive[1])
        else:
            yield Line(name, "failed" if denied else "passed", re.sub(r"(?m)^# ?", "", notes))


def _brackets(text):
    for found in _BRACKETS.finditer(text):
        word, title, after = found.groups()
        time = _TIME.search(title)
        name, message = _TIME.sub("", title), after
        if word == "err":
            name = re.sub(r" in \S+\.\w+$", "", name)
        elif word == "ignore":
            name, _, message = name.partition(": ")
        elif word in ("FAILED", "SKIPPED"):  # GoogleTest and cmocka say why between a test's start and its outcome.
            start = text.rfind(f"[ RUN      ] {name}\n", 0, found.start())
            if start < 0 or _TOTALS.match(name):
                continue
            message = text[start : found.start()].partition("\n")[2]
        yield Line(name, _outcome(word), message, int(time[1]) / 1000 if time else 0)


def _outcome(word):
    return _OUTCOMES.get(word.lower(), "skipped")
