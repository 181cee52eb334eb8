"""Turns what a failed Rust test printed into its message."""

import re

import console

_THREAD = r"(?m)^thread '.*'(?: \(\d+\))? panicked at "
_PANIC = re.compile(
    _THREAD + r"(?:'(?P<old>(?s:.*?))', )?(?P<place>\S+:\d+:\d+)(?::\n(?P<new>(?s:.*?))(?=^thread '|\Z))?"
)
"""Before Rust 1.73 the message came first, in quotes."""
_ADVICE = re.compile(r"(?m)^(note: run with `RUST_BACKTRACE.*|stack backtrace:(\n +.*)*)$")


def failure(printed, remark):
    """`remark` is the harness's own, such as that a test did not panic, or why it is ignored."""
    printed = _ADVICE.sub("", console.plain(printed))
    panics = ["\n".join(_lines(found)) for found in _PANIC.finditer(printed)]
    return "\n".join(filter(None, [remark, *(panics[:1] + panics[1:][-1:] or [printed[-1500:].strip()])]))


def _lines(panic):
    text = (panic["old"] or panic["new"] or "").strip()
    if text.startswith("assertion"):
        return [f"{panic['place']}: {text}"]
    return [f"panic: {text[:1500]}", f"    at {panic['place']}"]


def crash(printed, status):
    return f"{failure(printed, '')}\nThe test process ended with status {status}.".strip()
