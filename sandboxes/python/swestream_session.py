"""One pytest session, and the plug-in that records its results."""

import _imp
import contextlib
import gc
import os
import re
import sys
import tempfile

import swestream_canary as canary
import swestream_messages as messages
import swestream_own_runner as own_runner
import swestream_wildcards as wildcards
from swestream_subtests import Subtests

OPTIONS = ["-q", "--color=no", "--tb=native", "--continue-on-collection-errors", "--maxfail=0"]
FINISHED = (0, 1, 5, 6)
"""pytest's exit statuses for passes, failures, no tests, and too many warnings."""
RUNNER_FRAME = re.compile(r"/(_pytest|pluggy)/")
TIMED_OUT = re.compile(r"(?m)^(E +)?\S*Failed: Timeout \(?>\d")
"""From pytest-timeout. It depends on the machine, so it is neither a pass nor a sound failure."""
USUAL_THRESHOLDS = gc.get_threshold()


def run(task, options, files, only, canary_id):
    """Gives `results` and `unloaded` if every collected test ran, and otherwise what is known of the cause."""
    # What starting up allocates stays in use, so looking for garbage in it would only cost time.
    gc.set_threshold(1000000)
    # A byte code file that claims to need no check could stand in for a hidden test.
    _imp.check_hash_based_pycs = "always"
    doctests = task["doctests"]
    if doctests:
        import swestream_doctests
    del sys.path[0]
    import pytest

    def is_test_code(file):
        return file.startswith("/testbed/") and any(re.search(each, file[9:]) for each in task["protected"])

    wildcards.refuse(is_test_code)
    messages.explain_fewer(task, files, only)
    recorder = make_recorder(pytest, only, set(task["touched"]), Subtests(pytest, is_test_code), canary_id)
    plugins = [recorder, swestream_doctests.make_plugin(doctests, recorder.name)] if doctests else [recorder]
    # As `python -m pytest` does, but too late for a file in the repository to pose as pytest.
    sys.path.insert(0, os.getcwd())
    # The setting is not last, since pytest 3 would take the files for more settings.
    cache = ["-o", "cache_dir=" + tempfile.mkdtemp(prefix="pytest-cache-")]
    arguments = cache + OPTIONS + pinned_settings(pytest, task["settings"]) + options + files

    def session(more_plugins):
        sys.argv[1:] = arguments
        status = pytest.main(sys.argv[1:], plugins=plugins + more_plugins)
        return recorder.answer(status in FINISHED, files)

    return own_runner.run(task["surroundings"], files, session)


def pinned_settings(pytest, settings):
    """Writes the task's own copy of pytest's settings beside the original, and gives the options that select it."""
    if not settings:
        return []
    path, text = settings["path"], settings["text"]
    if path.endswith(".toml") and int(pytest.__version__.split(".")[0]) < 6:
        path, text = path + ".ini", "[pytest]\n"
    with contextlib.suppress(FileNotFoundError):
        os.unlink(path)
    with open(path, "x", encoding="utf-8") as file:
        file.write(text)
    return ["-c", path]


def outcome_of(report, touched):
    """An old test that is expected to fail is often marked so for being flaky, so its pass does not count."""
    if report.skipped or (report.passed and hasattr(report, "wasxfail") and not touched):
        return "skipped"
    if report.passed:
        return "passed"
    return "skipped" if TIMED_OUT.search(str(report.longrepr)) else "failed"


def message_of(report):
    return getattr(report, "swestream_message", "") or messages.of_report(report)


def make_recorder(pytest, only, touched, subtests, canary_id):
    class Recorder:
        def __init__(self):
            self.root = "/testbed"
            self.results = []
            self.unloaded = []
            self.pending = None
            self.failure = {}
            self.seconds = {}
            self.compared = None
            self.in_canary = False
            self.fails_fast = os.environ.pop("FAIL_FAST", None)

        def answer(self, finished, files):
            prefixes = tuple(prefix for prefix, _ in self.unloaded)
            none_loads = all((file[9:] + "::").startswith(prefixes) for file in files)
            if not (finished and self.pending == set() and (self.results or none_loads or not self.failure)):
                return self.failure
            results = [[*result, round(self.seconds.get(result[0], 0), 6)] for result in self.results]
            return {"results": results, "unloaded": self.unloaded}

        def name(self, node):
            """Ids start at /testbed, wherever pytest puts its root."""
            if self.in_canary:
                return canary_id
            path, mark, rest = node.replace("::()", "").partition("::")
            return os.path.relpath(os.path.join(self.root, path), "/testbed") + mark + rest

        @pytest.hookimpl(hookwrapper=True)
        def pytest_load_initial_conftests(self, early_config, args):
            # Coverage, worker processes and the rounds of a benchmark cost time, and decide nothing.
            early_config.known_args_namespace.cov_source = []
            if early_config.pluginmanager.hasplugin("xdist"):
                args.append("-n0")
            if early_config.pluginmanager.hasplugin("benchmark") and "--benchmark-only" not in args:
                args.append("--benchmark-disable")
            raised = (yield).excinfo
            if raised:
                self.failure = {"error": messages.of_error(raised[1])}
                if raised[0].__name__ == "ConftestImportFailure":
                    self.failure["folder"] = os.path.dirname(str(raised[1].path)) + "/"

        def pytest_sessionstart(self, session):
            self.session = session
            self.root = str(getattr(session.config, "rootpath", None) or session.config.rootdir)

        def pytest_exception_interact(self, call, report):
            if call.when == "collect":
                self.explain(report, call)

        def pytest_collectreport(self, report):
            """A module that skips itself, as with `importorskip`, did not load either."""
            if not report.passed:
                self.failure = {"error": message_of(report)}
                name = self.name(report.nodeid)
                prefix = name + ("/" if os.path.isdir(os.path.join("/testbed", name)) else "::")
                self.unloaded.append([prefix, message_of(report)])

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
            name, is_subtest = self.name(report.nodeid), hasattr(report, "context")
            if not is_subtest:  # A subtest's time is part of its test's.
                self.seconds[name] = self.seconds.get(name, 0) + getattr(report, "duration", 0)
            if not report.passed or (report.when == "call" and not is_subtest):
                outcome = outcome_of(report, name.partition("[")[0] in touched)
                self.results.append([name, outcome, message_of(report)])
                if outcome == "failed" and self.fails_fast:
                    self.pending, self.session.shouldfail = set(), "one failure is enough"
            if report.when == "teardown":
                self.results += [[name, "skipped", reason] for reason in subtests.end_test()]
                self.pending.discard(report.nodeid)

        @pytest.hookimpl(hookwrapper=True)
        def pytest_runtestloop(self, session):
            yield
            if self.results:
                self.in_canary = True
                self.results.append([canary_id, "skipped", ""])
                # A plug-in of the project may not cope with a test from outside it. That is no sign of tampering.
                with contextlib.suppress(Exception):
                    canary.run(pytest, session)
                self.in_canary = False

        @pytest.hookimpl(tryfirst=True)
        def pytest_report_teststatus(self):
            """Keeps the canary off the console."""
            return ("", "", "") if self.in_canary else None

    return Recorder()
