"""Says why a test failed or was skipped: the exception's type and text, then the place."""

import os
import re
import sys
import traceback

LONGEST_TEXT = 1500
"""The grader cuts a long message, so this leaves room for the place."""
LONGEST_SIDE = 500
PYTEST_WRAPPERS = ("CollectError", "ConftestImportFailure")
FEW_TESTS = 100


def explain_fewer(task, files, only):
    """Keeps pytest from rewriting the assertions of files that the change leaves alone, unless few tests are run.

    Rewriting only adds the compared values to a message, and takes several times as long as loading the file.
    """
    from _pytest.assertion import rewrite

    own = {"/testbed/" + test.partition("::")[0] for test in task["touched"]}
    plain = set(files) - own if own else {"/testbed/" + path for path in task["more"]}
    rewrite_asserts = rewrite.rewrite_asserts

    def rewrite_unless_plain(tree, *arguments, **options):
        # Every version of pytest passes the file's path last but one.
        if len(arguments) < 2 or str(arguments[-2]) not in plain:
            rewrite_asserts(tree, *arguments, **options)

    if only is None or len(only) > FEW_TESTS:
        rewrite.rewrite_asserts = rewrite_unless_plain


def of_report(report):
    """The reason for a skip or an expected failure. For a failure it is the end of what pytest would print."""
    if hasattr(report, "wasxfail"):
        return "expected to fail: " + report.wasxfail if report.wasxfail else "expected to fail"
    if isinstance(report.longrepr, tuple):
        return re.sub(r"^Skipped: ", "", str(report.longrepr[2]))
    return str(report.longrepr or "")[-LONGEST_TEXT:]


def of_error(error, compared=None):
    """The message for an exception. `compared` is the two sides of the comparison that failed, if one did."""
    if type(error).__name__ in PYTEST_WRAPPERS:
        error = error.__cause__ or error.__context__ or error
    if type(error).__name__ == "MultipleDoctestFailures":
        error = error.failures[0]
    doctest = sys.modules.get("doctest")
    if doctest and isinstance(error, (doctest.DocTestFailure, doctest.UnexpectedException)):
        return of_example(error)
    text = summary(error)
    if compared and isinstance(error, AssertionError) and "..." in text:
        # pytest has shortened the sides to fit a terminal.
        first, _, rest = text.partition("\n")
        left, right = (repr(side)[:LONGEST_SIDE] for side in compared)
        text = "\n".join([first, "left: " + left, "right: " + right, rest]).rstrip()
    return "\n".join([text[:LONGEST_TEXT], *places(error)])


def of_example(failure):
    """The message for a doctest's example, in the words of the doctest module."""
    example = failure.example
    got = failure.got if hasattr(failure, "got") else summary(failure.exc_info[1])
    parts = ["Failed example:", example.source, "Expected:", example.want or "nothing", "Got:", got or "nothing"]
    text = "\n".join(part.rstrip("\n") for part in parts)
    return "{}\nin the doctest of {}".format(text[:LONGEST_TEXT], failure.test.name)


def summary(error):
    lines = traceback.format_exception_only(type(error), error)
    if isinstance(error, SyntaxError):
        lines = lines[-1:] + lines[:-1]
    return "".join(lines).strip()


def places(error):
    """The innermost and the outermost line of the repository that the exception passed through."""
    frames = ((frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__))
    own = ["{}:{}".format(os.path.relpath(file, "/testbed"), line) for file, line in frames if is_own(file)]
    if len(set(own)) > 1:
        return ["at " + own[-1], "from " + own[0]]
    return ["at " + place for place in own[:1]]


def is_own(file):
    return file.startswith("/testbed/")
