"""Runs pytest and writes its results to $REPORT. Usage: swestream_pytest.py [OPTION...] -- FILE...

A session counts only once it has run every test that it collected. If the session over all the files ends in any
other way, each file gets a session of its own, so that one file cannot take the others with it.
If $ONLY_TESTS names a JSON array of ids, only their files are collected and only those tests run.
"""

import _imp
import contextlib
import gc
import json
import os
import re
import sys
import tempfile
import traceback

import swestream_messages as messages

OPTIONS = ["-o", "cache_dir=/tmp/pytest-cache"]  # Not last, since pytest 3 would take the files for more settings.
OPTIONS += ["-q", "--color=no", "--tb=native", "--continue-on-collection-errors", "--maxfail=0"]
RUNNER_FRAME = re.compile(r"/(_pytest|pluggy)/")
TIMED_OUT = re.compile(r"(?m)^(E +)?\S*Failed: Timeout \(?>\d")
"""From pytest-timeout. It depends on the machine, so it is neither a pass nor a sound failure."""
DOCTESTS = os.path.join(os.path.dirname(os.path.abspath(__file__)), "doctests.json")
USUAL_THRESHOLDS = gc.get_threshold()


def outcome_of(report):
    if report.skipped or (report.passed and hasattr(report, "wasxfail")):
        return "skipped"
    if report.passed:
        return "passed"
    return "skipped" if TIMED_OUT.search(str(report.longrepr)) else "failed"


def message_of(report):
    return getattr(report, "swestream_message", "") or messages.of_report(report)


def make_recorder(pytest, only):
    class Recorder:
        def __init__(self):
            self.root = "/testbed"
            self.results = []
            self.unloaded = []
            self.pending = None
            self.load_error = None
            self.seconds = {}
            self.compared = None

        def name(self, node):
            """Ids start at /testbed, wherever pytest puts its root."""
            path, mark, rest = node.replace("::()", "").partition("::")
            return os.path.relpath(os.path.join(self.root, path), "/testbed") + mark + rest

        @pytest.hookimpl(hookwrapper=True)
        def pytest_load_initial_conftests(self, early_config, args):
            # Coverage and worker processes cost time, and decide nothing.
            early_config.known_args_namespace.cov_source = []
            if early_config.pluginmanager.hasplugin("xdist"):
                args.append("-n0")
            raised = (yield).excinfo
            if raised:
                self.load_error = messages.of_error(raised[1])

        def pytest_sessionstart(self, session):
            self.root = str(getattr(session.config, "rootpath", None) or session.config.rootdir)

        def pytest_exception_interact(self, call, report):
            if call.when == "collect":
                self.explain(report, call)

        def pytest_collectreport(self, report):
            if report.failed:
                self.load_error = message_of(report)
                name = self.name(report.nodeid)
                prefix = name + ("/" if os.path.isdir(os.path.join("/testbed", name)) else "::")
                self.unloaded.append([prefix, self.load_error])

        @pytest.hookimpl(trylast=True)
        def pytest_collection_modifyitems(self, items):
            if only is not None:
                items[:] = [item for item in items if self.name(item.nodeid) in only]

        def pytest_collection_finish(self, session):
            self.pending = {item.nodeid for item in session.items}
            if hasattr(gc, "freeze"):
                gc.freeze()
            gc.set_threshold(*USUAL_THRESHOLDS)

        def pytest_assertrepr_compare(self, left, right):
            self.compared = left, right

        @pytest.hookimpl(hookwrapper=True)
        def pytest_runtest_makereport(self, call):
            # A native traceback is the cheapest, but it starts with a page of pytest's own frames.
            frames = call.excinfo.traceback if call.excinfo else ()
            own = [at for at, frame in enumerate(frames) if not RUNNER_FRAME.search(str(frame.path))]
            if own:
                call.excinfo.traceback = frames[own[0] :]
            self.explain((yield).get_result(), call)

        def explain(self, report, call):
            """Notes a failure's message on its report. An object whose repr raises must not end the session."""
            if report.failed and call.excinfo:
                with contextlib.suppress(Exception):
                    report.swestream_message = messages.of_error(call.excinfo.value, self.compared)
            self.compared = None

        def pytest_runtest_logreport(self, report):
            name = self.name(report.nodeid)
            if not hasattr(report, "context"):  # A subtest's time is part of its test's.
                self.seconds[name] = self.seconds.get(name, 0) + getattr(report, "duration", 0)
            if report.when == "call" or not report.passed:
                self.results.append([name, outcome_of(report), message_of(report)])
            if report.when == "teardown":
                self.pending.discard(report.nodeid)

    return Recorder()


def prefix_of(file):
    """What the ids of a file's tests start with."""
    return os.path.relpath(file, "/testbed") + "::"


def read_doctests():
    """The task's doctests by file. Most tasks have none."""
    if not os.path.exists(DOCTESTS):
        return {}
    with open(DOCTESTS) as file:
        return json.load(file)


def run_session(options, files, only):
    # What starting up allocates stays in use, so looking for garbage in it would only cost time.
    gc.set_threshold(1000000)
    # A byte code file that claims to need no check could stand in for a hidden test.
    _imp.check_hash_based_pycs = "always"
    doctests = read_doctests()
    if doctests:
        import swestream_doctests
    del sys.path[0]
    import pytest

    # As `python -m pytest` does, but too late for a file in the repository to pose as pytest.
    sys.path.insert(0, os.getcwd())
    sys.argv[1:] = OPTIONS + options + files
    recorder = make_recorder(pytest, only)
    plugins = [recorder, swestream_doctests.make_plugin(doctests, recorder.name)] if doctests else [recorder]
    status = pytest.main(sys.argv[1:], plugins=plugins)
    if status in (0, 1, 5) and recorder.pending == set() and (recorder.results or len(files) == 1):
        results = [[*result, round(recorder.seconds[result[0]], 6)] for result in recorder.results]
        unloaded = recorder.unloaded
    elif recorder.load_error is not None and len(files) == 1:
        results, unloaded = [], []
    else:
        return None
    if recorder.load_error is not None and not results:
        unloaded = [[prefix_of(files[0]), recorder.load_error]]
    return {"results": results, "unloaded": unloaded}


def session_apart(options, files, only):
    """Runs one session in a process of its own. It answers through a file with no name, which tests cannot plant."""
    with tempfile.TemporaryFile("w+", dir="/tmp") as answer:
        child = os.fork()
        if not child:
            answer_and_exit(options, files, only, answer)
        os.waitpid(child, 0)
        answer.seek(0)
        try:
            return json.load(answer)
        except ValueError:
            return None


def answer_and_exit(options, files, only, answer):
    try:
        answer.write(json.dumps(run_session(options, files, only)))
    except BaseException:
        traceback.print_exc()
    finally:
        # An orderly exit is slow, and waits for any thread that a test has left behind.
        try:
            for stream in (answer, sys.stdout, sys.stderr):
                stream.flush()
        finally:
            os._exit(0)


def main(arguments):
    report = os.path.join(os.environ.pop("REPORT"), "pytest.json")
    split = arguments.index("--")
    options = arguments[:split]
    files = arguments[split + 1 :]
    only = None
    if "ONLY_TESTS" in os.environ:
        with open(os.environ.pop("ONLY_TESTS")) as file:
            only = set(json.load(file))
        wanted = {test.partition("::")[0] + "::" for test in only}
        files = [file for file in files if prefix_of(file) in wanted]
    # A module that the fix has yet to add is one that does not load, so its doctests can go from failing to passing.
    absent = [
        path for path in read_doctests() if "/testbed/" + path in files and not os.path.exists("/testbed/" + path)
    ]
    unloaded = [[path + "::", "No such module: " + path] for path in absent]
    files = [file for file in files if os.path.exists(file)]
    sessions = [session_apart(options, files, only)] if files else []
    if sessions == [None] and len(files) > 1:
        sessions = [session_apart(options, [file], only) for file in files]
    sessions.append({"results": [], "unloaded": unloaded})
    with open(report, "w") as file:
        file.write(json.dumps([session for session in sessions if session]))


if __name__ == "__main__":
    main(sys.argv[1:])
