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
    """Chooses tests by their own titles. A title may hold ` > ` itself, so each end of a name is tried."""
    splits = [name.split(" > ") for name in names]
    return _any_title(titles[start:] for titles in splits for start in range(len(titles)))


def node_test_parents(names):
    """Chooses top-level tests and suites, since a subtest is declared only when its parent runs."""
    splits = [name.split(" > ") for name in names]
    return _any_title(titles[:end] for titles in splits for end in range(1, len(titles) + 1))


def _any_title(parts):
    titles = sorted({" > ".join(part) for part in parts})
    return [f"--test-name-pattern=^(?:{'|'.join(map(_escaped, titles))})$"]


def ava(names):
    """ava takes wildcards, so one stands in for whatever it or its TAP treats specially."""
    return [f"--match={re.sub(r'[^A-Za-z0-9 _.,:()-]+', '*', name)}" for name in names]
