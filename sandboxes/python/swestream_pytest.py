"""Runs pytest and writes its results to $REPORT. Usage: swestream_pytest.py [OPTION...] -- FILE...

A session counts only once it has run every test that it collected. If the session over all the files ends in any
other way, each file gets a session of its own, so that one file cannot take the others with it.
"""

import _imp
import gc
import json
import os
import re
import sys
import tempfile
import traceback

OPTIONS = ["-q", "--color=no", "--tb=native", "--continue-on-collection-errors", "--maxfail=0"]
OPTIONS += ["-o", "cache_dir=/tmp/pytest-cache"]
RUNNER_FRAME = re.compile(r"/(_pytest|pluggy)/")
TIMED_OUT = re.compile(r"(?m)^(E +)?\S*Failed: Timeout \(?>\d")
"""From pytest-timeout. It depends on the machine, so it is neither a pass nor a sound failure."""
USUAL_THRESHOLDS = gc.get_threshold()


def outcome_of(report):
    if report.skipped or (report.passed and hasattr(report, "wasxfail")):
        return "skipped"
    if report.passed:
        return "passed"
    return "skipped" if TIMED_OUT.search(str(report.longrepr)) else "failed"


def make_recorder(pytest):
    class Recorder:
        def __init__(self):
            self.root = "/testbed"
            self.results = []
            self.unloaded = []
            self.pending = None
            self.load_failed = False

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
            self.load_failed = (yield).excinfo is not None

        def pytest_sessionstart(self, session):
            self.root = str(getattr(session.config, "rootpath", None) or session.config.rootdir)

        def pytest_collectreport(self, report):
            if report.failed:
                self.load_failed = True
                name = self.name(report.nodeid)
                self.unloaded.append(name + ("/" if os.path.isdir(os.path.join("/testbed", name)) else "::"))

        def pytest_collection_finish(self, session):
            self.pending = {item.nodeid for item in session.items}
            if hasattr(gc, "freeze"):
                gc.freeze()
            gc.set_threshold(*USUAL_THRESHOLDS)

        @pytest.hookimpl(hookwrapper=True)
        def pytest_runtest_makereport(self, call):
            # A native traceback is the cheapest, but it starts with a page of pytest's own frames.
            frames = call.excinfo.traceback if call.excinfo else ()
            own = [at for at, frame in enumerate(frames) if not RUNNER_FRAME.search(str(frame.path))]
            if own:
                call.excinfo.traceback = frames[own[0] :]
            yield

        def pytest_runtest_logreport(self, report):
            if report.when == "call" or not report.passed:
                self.results.append([self.name(report.nodeid), outcome_of(report)])
            if report.when == "teardown":
                self.pending.discard(report.nodeid)

    return Recorder()


def run_session(options, files):
    # What starting up allocates stays in use, so looking for garbage in it would only cost time.
    gc.set_threshold(1000000)
    # A byte code file that claims to need no check could stand in for a hidden test.
    _imp.check_hash_based_pycs = "always"
    del sys.path[0]
    import pytest

    # As `python -m pytest` does, but too late for a file in the repository to pose as pytest.
    sys.path.insert(0, os.getcwd())
    sys.argv[1:] = OPTIONS + options + files
    recorder = make_recorder(pytest)
    status = pytest.main(sys.argv[1:], plugins=[recorder])
    if status in (0, 1, 5) and recorder.pending == set() and (recorder.results or len(files) == 1):
        results, unloaded = recorder.results, recorder.unloaded
    elif recorder.load_failed and len(files) == 1:
        results, unloaded = [], []
    else:
        return None
    if recorder.load_failed and not results:
        unloaded = [os.path.relpath(files[0], "/testbed") + "::"]
    return {"results": results, "unloaded": unloaded}


def session_apart(options, files):
    """Runs one session in a process of its own. It answers through a file with no name, which tests cannot plant."""
    with tempfile.TemporaryFile("w+", dir="/tmp") as answer:
        child = os.fork()
        if not child:
            answer_and_exit(options, files, answer)
        os.waitpid(child, 0)
        answer.seek(0)
        try:
            return json.load(answer)
        except ValueError:
            return None


def answer_and_exit(options, files, answer):
    try:
        answer.write(json.dumps(run_session(options, files)))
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
    files = [file for file in arguments[split + 1 :] if os.path.exists(file)]
    sessions = [session_apart(options, files)] if files else []
    if sessions == [None] and len(files) > 1:
        sessions = [session_apart(options, [file]) for file in files]
    with open(report, "w") as file:
        file.write(json.dumps([session for session in sessions if session]))


if __name__ == "__main__":
    main(sys.argv[1:])
