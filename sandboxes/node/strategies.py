"""How files are shared out among processes, so that one file's trouble costs the others nothing.

Each function wraps a runner. What it returns takes a job, and for each file the set of names to run, or None for all.
"""

import time

from results import TIMED_OUT, error_in, spoiled, timed, unloaded

MOST_FILES = 200
"""For one process. It bounds the command line, and the memory that jest leaks from file to file."""


def judged(job, files, results, entries):
    """Takes the passes from each file that had an error outside its tests, or whose canary noticed something."""
    for entry in entries:
        if entry.get("tampered"):
            job.tampering.append(entry["tampered"])
        if message := entry.get("tampered") or entry.get("fault"):
            for file in [entry["file"]] if entry.get("file") else files:
                results = spoiled(results, file, message)
    return results


def has_finished(entries):
    return any(entry.get("finished") for entry in entries)


def together(runner):
    """One process for many files. If it dies, the file that it was at is run alone, and then the rest."""

    def run(job, wanted):
        order = list(wanted)
        queue, settled = [order[start : start + MOST_FILES] for start in range(0, len(order), MOST_FILES)], []
        while queue:
            files = queue.pop(0)
            results, entries = runner(job, {file: wanted[file] for file in files})
            reported = {entry["report"]["name"] for entry in entries if "report" in entry}
            left = [] if has_finished(entries) else [file for file in files if file not in reported]
            results = judged(job, files, results, entries)
            if len(files) > 1 and (parts := divided(left, entries, progress=bool(reported))):
                queue[:0] = parts
                results = [result for result in results if result.file not in left]
            else:
                for file in left:
                    results = spoiled(results, file, error_in(job.text))
            settled += results
        return settled

    return run


def divided(files, entries, progress):
    """The groups in which to try again what a dead process left. There are none if it reached no chosen file."""
    places = [entry["at"] for entry in entries if "at" in entry]
    if places and places[-1] in files:
        parts = [[places[-1]], [file for file in files if file != places[-1]]]
    elif progress or places == [None]:  # vitest does not say which file it is at.
        parts = [files[: len(files) // 2], files[len(files) // 2 :]]
    else:
        parts = []
    return [part for part in parts if part]


def apart(runner):
    """One process for each file."""

    def run(job, wanted):
        settled = []
        for file, names in wanted.items():
            begun = time.monotonic()
            results, entries = runner(job, file, names and sorted(names))
            if not results:
                settled.append(unloaded(file, error_in(job.text)))
                continue
            results = judged(job, [file], timed(results, time.monotonic() - begun), entries)
            settled += results if has_finished(entries) else spoiled(results, file, error_in(job.text))
        return settled

    return run


def checked(runner, wider=None):
    """A filter can miss a test. So a file is run again, whole or by `wider`, unless each test asked for has run."""

    def run(job, wanted):
        results = runner(job, wanted)
        again = {file: names for file, names in wanted.items() if names and not has_run(file, names, results)}
        if not again:
            return results
        kept = [result for result in results if result.file not in again]
        return kept + (wider(job, again) if wider else runner(job, dict.fromkeys(again)))

    return run


def has_run(file, names, results):
    """A skipped subtest counts against it too, since the filter may have skipped one that would fail its parent."""
    own = [result for result in results if result.file == file]
    if any(result.outcome == "unloaded" for result in own):
        return True  # No filter is to blame.
    parents = tuple(f"{name} > " for name in names)
    if any(result.outcome == "skipped" and result.name.startswith(parents) for result in own):
        return False
    # A test that timed out is skipped, with a message.
    ran = (result for result in own if result.outcome != "skipped" or TIMED_OUT.match(result.message))
    return names <= {result.name for result in ran}
