"""Starts a pytest session in the surroundings that the project's own runner would give its tests."""

import os
import runpy
import sys
import traceback
import unittest

import swestream_django
import swestream_messages as messages

UNITTEST_STARTS = [
    (unittest.TestProgram, "__init__"),
    (unittest.TextTestRunner, "run"),
    (unittest.TestLoader, "discover"),
    (unittest.TestLoader, "loadTestsFromModule"),
    (unittest.TestLoader, "loadTestsFromName"),
]
"""A script has set everything up once it calls one of these."""


class Finished(BaseException):
    """Ends the project's script once the session has run."""


def run(surroundings, files, session):
    """Returns the answer of `session(plugins)`, or what kept it from starting."""
    enter(surroundings)
    if not surroundings["django"]:
        return with_unittest(surroundings, files, session)
    try:
        return with_django(surroundings, files, session)
    except Exception as error:
        traceback.print_exc()
        # Where the set-up depends on the files, some of them may do without what is broken.
        return {"error": messages.of_error(error), **({} if surroundings["takes_modules"] else {"folder": "/"})}


def enter(surroundings):
    path = [os.path.join("/testbed", folder) for folder in surroundings["path"]]
    if path:
        sys.path[:0] = path
        os.environ["PYTHONPATH"] = os.pathsep.join(path)
    if surroundings["folder"]:
        os.chdir(os.path.join("/testbed", surroundings["folder"]))


def with_unittest(surroundings, files, session):
    """A script that fails, such as for want of a reporting tool, has often done what the tests need by then."""
    answers = []
    try:
        run_script(surroundings, files, UNITTEST_STARTS, lambda _: answers.append(session([])))
    except Exception:
        traceback.print_exc()
    return answers[0] if answers else session([])


def with_django(surroundings, files, session):
    from django.test.runner import DiscoverRunner

    answers = []
    starts = [(DiscoverRunner, "run_tests")]
    run_script(surroundings, files, starts, lambda runner: answers.append(swestream_django.run(runner, session)))
    return answers[0] if answers else swestream_django.run(swestream_django.configured_runner(), session)


def run_script(surroundings, files, starts, take_over):
    """Runs the project's script, if any, and calls `take_over(self)` in place of the first method in `starts`."""
    if not surroundings["script"]:
        return
    script = os.path.join("/testbed", surroundings["script"])
    originals = [(owner, name, getattr(owner, name)) for owner, name in starts]

    def restore():
        for owner, name, original in originals:
            setattr(owner, name, original)

    def start(self, *arguments, **options):
        restore()
        take_over(self)
        raise Finished

    for owner, name in starts:
        setattr(owner, name, start)
    sys.path.insert(0, os.path.dirname(script))
    sys.argv[:] = [script, *(map(module_name, files) if surroundings["takes_modules"] else ())]
    try:
        runpy.run_path(script, run_name="__main__")
    except (Finished, SystemExit):
        pass
    finally:
        restore()


def module_name(file):
    folder, name = os.path.split(os.path.splitext(file)[0])
    while os.path.exists(os.path.join(folder, "__init__.py")):
        folder, package = os.path.split(folder)
        name = package + "." + name
    return name
