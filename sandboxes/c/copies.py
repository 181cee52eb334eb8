"""The copies of the test sources that are compiled in their place. Every line keeps its number.

In a copy each case can be left out, assertions have a canary before them, and calling `exit` is a proper end.
"""

import os
import re
import shutil
import subprocess

import build
import clashes
from build import JOB, absolute

_TEXT = r"""//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
_DIRECTIVE = r"^[ \t]*\#(?:\\\r?\n|[^\n])*"
_EXIT = re.compile(r"(?<![\w.>:])(?<!void )exit(?=\s*\()")
_STATEMENT = re.compile(r"(?<=[;{}])\s*(\w+)\s*\(([^;{}]*)\)\s*;")
_TAKES_TRUTH = re.compile(r"(?i)(\w+_)?(assert|check|verify|expect|require)(_true)?")
_TAKES_NUMBERS = re.compile(r"(?i)\w*(assert|check|expect)_(equal_int|int_eq(ual)?)")
_COMPARISON = re.compile(r"[=!<>]=| [<>] ")


def write():
    shutil.rmtree(build.COPIES, ignore_errors=True)
    shutil.copy(build.HERE / "harness.h", build.WORK)
    if not (build.WORK / "harness.o").exists():
        harness = ["/usr/bin/gcc", "-c", "-fPIC", "-w", "-o", build.WORK / "harness.o", build.HERE / "harness.c"]
        subprocess.run(harness, check=True)
    for file in filter(os.path.isfile, absolute(JOB["copied"])):
        text = build.text_of(file)
        edits = [*_exits(text), *_guards(build.relative(file), text)]
        edits += _canaries(text) if build.relative(file) in JOB["programs"] else []
        build.shadow(file, build.COPIES).write_text(clashes.renamed(_edited(text, edits)), errors="surrogateescape")


def cases_of(file):
    """The id of each case that a file runs, by its function's name. An example that was cut from a case is one too."""
    known = JOB["cases"].get(file, {})
    found = {}
    for name, home in known.items():
        text = build.text_of(f"/testbed/{home}") if home == file and os.path.exists(f"/testbed/{home}") else ""
        for each in (*sorted(set(re.findall(rf"\b{name}_example\d+\b", text))), name):
            found[each] = f"{home}::{each}"
    return found


def _code(text, blanked=_TEXT):
    """The text with its comments and strings blanked out."""
    return re.sub(blanked, lambda found: re.sub(".", " ", found[0]), text, flags=re.DOTALL | re.MULTILINE)


def _statements(text):
    """The calls that are statements of their own, in functions."""
    code, depth, done = _code(text, f"{_TEXT}|{_DIRECTIVE}"), 0, 0
    for found in _STATEMENT.finditer(code):
        depth += code.count("{", done, found.start()) - code.count("}", done, found.start())
        done = found.start()
        if depth > 0 and found[1] not in ("if", "for", "while", "switch", "return"):
            yield found


def _exits(text):
    is_replaced = re.search(r"#\s*define\s+exit\b", text)
    return [] if is_replaced else [(*found.span(), "SWESTREAM_EXIT") for found in _EXIT.finditer(_code(text))]


def _guards(file, text):
    cases = cases_of(file)
    for found in _statements(text) if cases else ():
        words = re.findall(r"\w+", found[2]) or [found[1]]
        if name := next((word for word in words if word in cases), None):
            statement, guarded = text[found.start(1) : found.end()], ""
            for each in (each for each in cases if re.fullmatch(rf"{name}(_example\d+)?", each)):
                call = statement if each == name else re.sub(rf"\b{name}\b", each, " ".join(statement.split()))
                guarded += f'if (SWESTREAM_BEGINS("{cases[each]}")) {{ {call} SWESTREAM_ENDS("{cases[each]}"); }} '
            yield found.start(1), found.end(), guarded


def _canaries(text):
    """Before each assertion whose sense is plain, one of its kind that must fail. It runs only when it is asked for."""
    for found in _statements(text):
        name, arguments = found[1], found[2]
        while (flat := re.sub(r"\([^()]*\)", "", arguments)) != arguments:
            arguments = flat
        is_standard = name in ("assert", "TEST_ASSERT", "TEST_ASSERT_TRUE")
        if "," not in arguments and (is_standard or (_TAKES_TRUTH.fullmatch(name) and _COMPARISON.search(arguments))):
            yield found.start(1), found.start(1), f"if (SWESTREAM_CANARY) {{ {name}(0); }} "
        elif arguments.count(",") == 1 and _TAKES_NUMBERS.fullmatch(name):
            yield found.start(1), found.start(1), f"if (SWESTREAM_CANARY) {{ {name}(1, 2); }} "


def _edited(text, edits):
    pieces, done = [], 0
    for start, end, new in sorted(edits):
        if start >= done:
            pieces += [text[done:start], new]
            done = end
    return "".join(pieces) + text[done:]
