"""Running a test program. A case passes if the program, with that case in it, comes to its end and returns 0."""

import lines
from attempt import attempt

DISARMED = "A canary assertion that must fail does not fail this program."


def results(file, entries, cases, asked):
    """`file` is the program's main source, `cases` are the ids of its cases, and `asked` those wanted or None."""
    if len(entries) > 1:
        found = [result for entry in entries for result in _whole(f"{file}::{entry.name}", entry, cases)]
    elif cases:
        found = _by_case(f"{file}::main", entries[0], cases, asked)
    else:
        found = _by_line(file, entries[0])
    passed = [test for test, outcome, *_ in found if outcome == "passed"]
    if passed and _is_disarmed(entries[0], cases if len(entries) > 1 else [each for each in cases if each in passed]):
        return unloaded([f"{file}::", *cases], DISARMED)
    return found


def unloaded(tests, cause):
    """For the files of these tests."""
    return [(f"{file}::", "unloaded", cause, 0) for file in {test.partition("::")[0] for test in tests}]


def _is_sound(done):
    """Whether a run succeeded, without leaving by another way than the tests' own."""
    return done.succeeded and "0" in done.noted("status") and done.noted("begins").keys() == done.noted("ends").keys()


def _is_disarmed(entry, cases):
    done = attempt(entry, ["canary", *cases])
    return bool(done.noted("canary")) and _is_sound(done)


def _verdict(test, entry, done):
    if entry.excused or done.is_skipped:
        return test, "skipped", "It is disabled or expected to fail." if entry.excused else done.ending, done.seconds
    failures = "\n".join(line.message for line in done.lines if line.outcome == "failed").strip()
    return test, "passed" if _is_sound(done) else "failed", failures or done.ending, done.seconds


def _whole(test, entry, cases):
    done = attempt(entry, cases)
    done.show()
    return [_verdict(test, entry, done)]


def _by_line(file, entry):
    """A program that names its tests only in what it prints. That counts only if it came to its proper end."""
    done = attempt(entry, [])
    done.show()
    found = [(f"{file}::{line.name}", *line[1:]) for line in done.lines]
    if not found or entry.excused:
        verdict = _verdict(f"{file}::main", entry, done)
        return [verdict, *(unloaded([file], done.ending) if verdict[1] == "failed" else [])]
    failures = [result for result in found if result[1] == "failed"]
    if done.noted("status") and (failures or _is_sound(done)) and not lines.cut_short(done.output):
        return found
    return failures + unloaded([file], done.ending)


def _by_case(main, entry, cases, asked):
    """`main` is the id of the program with all its passing cases in one process."""
    wanted = cases if asked is None or main in asked else [case for case in cases if case in asked]
    together = attempt(entry, wanted)
    if _is_sound(together) or entry.excused:
        together.show()
        return [*_cases_in(together, entry), *([_verdict(main, entry, together)] if wanted == cases else [])]
    found, passing = [], []
    for case in cases:
        done = attempt(entry, [case])
        # It may need what the earlier ones leave behind.
        if not _is_sound(done) and passing and _is_sound(after_others := attempt(entry, [*passing, case])):
            done = after_others
        if _is_sound(done):
            passing.append(case)
            found += [result for result in _cases_in(done, entry) if result[0] == case]
        elif case in done.noted("begins"):
            found.append(_verdict(case, entry, done))
            print(f"Failure in {case}: {' '.join(found[-1][2].split())[-600:]}", flush=True)
    together = attempt(entry, passing)
    together.show()
    if not (passing or _is_sound(together)):  # It fails with no case in it, so no case has had its chance.
        return [_verdict(main, entry, together), *unloaded([main, *cases], together.ending)]
    return [*found, _verdict(main, entry, together)]


def _cases_in(done, entry):
    skips = {line.name: line.message for line in done.lines if line.outcome == "skipped"}
    for case, begun in done.noted("begins").items():
        name = case.partition("::")[2]
        outcome = "skipped" if name in skips or entry.excused else "passed"
        yield case, outcome, skips.get(name, ""), done.noted("ends").get(case, begun) - begun
