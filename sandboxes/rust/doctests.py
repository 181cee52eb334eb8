"""Runs the plan's own copies of a package's doctests.

A doctest is a program apart that uses the crate, so it does not matter which item it documents. Here each documents an
item of our own. A solution can then neither edit it, nor change its id by moving code.
"""

import os
import re

import canary
import cargo
import invocation
import libtest
from reporting import Tampered

_RUSTDOC = '#!/bin/sh\nRUSTC_BOOTSTRAP=swestream exec rustdoc "$@"\n'
"""Cargo must not see that variable, or it would run build scripts again."""
_CANARY = "```\nassert_eq!(line!(), 0);\n```"


def planted(text, doctests):
    """The text of a crate's root, with the doctests and a canary at its end."""
    comments = ("".join(f"/// {line}\n" for line in each.split("\n")) for each in [*doctests.values(), _CANARY])
    items = "".join(f"{comment}pub struct D{number};\n" for number, comment in enumerate(comments))
    return f"{text}\n#[cfg(doctest)]\npub mod {canary.NAME} {{\n{items}}}\n"


def results(package, doctests):
    options = [*libtest.OPTIONS, f"--test-threads={os.environ['CPUS']}", canary.NAME]
    command = [*invocation.test_command(package), "--doc", "--message-format=short", "--", *options]
    found = libtest.session(command, package["folder"], os.environ | {"RUSTDOC": cargo.script(_RUSTDOC)})
    named = ((re.search(rf"{canary.NAME}::D(\d+) ", name), result) for name, result in found.results.items())
    numbered = {int(match[1]): result for match, result in named if match}
    if len(doctests) not in numbered:
        yield from ((test, "unloaded", found.text[-1500:], 0) for test in doctests)
        return
    if numbered[len(doctests)][0] != "failed":
        raise Tampered("a canary doctest that must fail did not")
    for number, test in enumerate(doctests):
        if number in numbered:
            outcome, message, seconds = numbered[number]
            print(f"{test}: {outcome}", message, flush=True)
            yield test, "unloaded" if "Couldn't compile the test" in message else outcome, message, seconds
