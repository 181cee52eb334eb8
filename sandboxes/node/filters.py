"""The options that keep a runner to some tests. Each may let more through. A name is its titles, joined by ` > `."""

import re


def _escaped(text):
    """As a JavaScript pattern that holds only ASCII."""

    def escape(found):
        units = found[0].encode("utf-16-be", "surrogatepass").hex(" ", 2).split()
        return "".join(f"\\u{unit}" for unit in units)

    return re.sub(r"[^A-Za-z0-9 _]", escape, text)


def jest(names):
    """jest and vitest match the titles joined by spaces, and some releases put the file's name first."""
    patterns = (" +(?:> )?".join(map(_escaped, name.split(" > "))) for name in names)
    return [f"--testNamePattern=(?:^| )(?:{'|'.join(patterns)}) *$"]


def node_test(names):
    """Chooses top-level tests and suites. A title may hold ` > ` itself, so each start of a name is tried."""
    splits = [name.split(" > ") for name in names]
    starts = {" > ".join(titles[:end]) for titles in splits for end in range(1, len(titles) + 1)}
    return [f"--test-name-pattern=^(?:{'|'.join(map(_escaped, sorted(starts)))})$"]


def ava(names):
    """ava takes wildcards, so one stands in for whatever it or its TAP treats specially."""
    return [f"--match={re.sub(r'[^A-Za-z0-9 _.,:()-]+', '*', name)}" for name in names]
