"""Running the cases of a data file one by one, where a script gives them all one outcome.

A case is a paragraph of the file. The script is run in a twin of the repository whose data file holds only some.
"""

import re
import tempfile
import zlib
from dataclasses import replace
from pathlib import Path

import build
from attempt import attempt

_TRIED_AS_CANARY = 5
_MOST_RUNS = 300
_LONGEST_NAME = 100


def results(data, script, entry, asked, whole_seconds):
    """Nothing, unless the script shows that it reads the paragraphs as cases and can fail them.

    `asked` are the wanted ids, or None. `whole_seconds` is the time in which the script passed as it is, if it did.
    """
    twin = Path(tempfile.mkdtemp())
    place = build.shadow(data, twin)
    entry = replace(
        entry, folder=f"{twin}{entry.folder}", command=[_moved(word, script, twin) for word in entry.command]
    )

    def run(cases):
        place.write_text("".join(f"{case}\n\n" for case in cases), errors="surrogateescape")
        return attempt(entry)

    cases = paragraphs(build.text_of(data))
    if not _fails_a_wrong_case(run, cases):
        return []
    ids = {case: f"{build.relative(data)}::{_name(case)}" for case in cases}
    if whole_seconds is not None:
        return [(test, "passed", "", whole_seconds / len(ids)) for test in ids.values()]
    wanted = [case for case in ids if asked is None or ids[case] in asked]
    # The new ones are the likeliest to fail.
    old = set(paragraphs(build.ask(["git", "show", f"HEAD:{build.relative(data)}"])))
    pending = [group for is_old in (True, False) if (group := [case for case in wanted if (case in old) == is_old])]
    found, runs = [], 0
    while pending and (runs := runs + 1) <= _MOST_RUNS:
        done = run(group := pending.pop())
        if done.succeeded or len(group) == 1:
            outcome, seconds = "passed" if done.succeeded else "failed", done.seconds / len(group)
            found += [(ids[case], outcome, done.ending, seconds) for case in group]
        else:
            pending += [group[len(group) // 2 :], group[: len(group) // 2]]
    return found


def paragraphs(text):
    without_comments = re.sub(r"(?m)^[ \t]*#.*", "", text)
    return [case.strip("\n") for case in re.split(r"\n[ \t\r]*\n", without_comments) if case.strip()]


def _moved(word, script, twin):
    return f"{twin}{word}" if word.startswith("/testbed/") and Path(word).parent == Path(script).parent else word


def _fails_a_wrong_case(run, cases):
    """The canary: a case that passes alone must fail with the last line of another, which is what that one expects."""
    endings = list(dict.fromkeys(case.rpartition("\n")[2] for case in cases))
    for case in [case for case in cases if "\n" in case][:_TRIED_AS_CANARY]:
        start, _, own = case.rpartition("\n")
        wrong = f"{start}\n{next((ending for ending in endings if ending != own), '')}"
        if run([case]).succeeded and not run([case, wrong]).succeeded:
            return True
    return False


def _name(case):
    name = " / ".join(line.strip() for line in case.split("\n"))
    checksum = zlib.crc32(case.encode(errors="replace"))
    return name if len(name) <= _LONGEST_NAME else f"{name[:_LONGEST_NAME]}... {checksum:08x}"
