"""Runs pytest and writes its results to $REPORT. Usage: swestream_pytest.py [OPTION...] -- FILE...

This process imports none of the project's code, and it alone can reach the report. Each pytest session runs in a child.
The given files share one session, and the rest of the suite, which run.json lists, shares another. A session that
ends early is split and run again, so that one file cannot take the others with it.
If $ONLY_TESTS names a JSON array of ids, only their files are collected and only those tests run.
"""

import os
import sys

# /proc shows a process's first variables, so the script starts again without $REPORT, before it imports anything slow.
if "REPORT" in os.environ:
    opened = os.open(os.path.join(os.environ.pop("REPORT"), "pytest.json"), os.O_WRONLY | os.O_CREAT)
    os.set_inheritable(opened, True)
    os.environ["SWESTREAM_DESCRIPTOR"] = str(opened)
    os.execv(sys.executable, [sys.executable, *sys.argv])

import ctypes
import json
import tempfile
import traceback

HELPERS = os.path.dirname(os.path.abspath(__file__))
PR_SET_DUMPABLE = 4


class Tampered(Exception):
    """The code under test interfered with the runner."""


class Sessions:
    """Runs test files in as few sessions as will finish."""

    def __init__(self, task, options, only, report):
        self.task, self.options, self.only, self.report = task, options, only, report

    def run(self, files):
        """Yields the answer of each session that finished."""
        if not files:
            return
        answer = self.run_in_child(files)
        if "results" in answer:
            yield answer
            return
        broken = [file for file in files if "folder" in answer and file.startswith(answer["folder"])]
        if "error" in answer and (broken == files or len(files) == 1):
            yield {"results": [], "unloaded": [[prefix_of(file), answer["error"]] for file in files]}
        elif len(files) > 1:
            first = set(broken or files[: len(files) // 2])
            yield from self.run([file for file in files if file in first])
            yield from self.run([file for file in files if file not in first])

    def run_in_child(self, files):
        """The child answers through a file with no name. The answer is empty if the child died."""
        canary_id = os.urandom(8).hex()
        with tempfile.TemporaryFile("w+", dir="/tmp") as channel:
            child = os.fork()
            if not child:
                self.answer_and_exit(files, canary_id, channel)
            os.waitpid(child, 0)
            channel.seek(0)
            try:
                return without_canary(json.load(channel), canary_id)
            except ValueError:
                return {}

    def answer_and_exit(self, files, canary_id, channel):
        own_pid = os.getpid()
        try:
            self.report.close()
            set_inspectable(True)
            import swestream_session

            answer = swestream_session.run(self.task, self.options, files, self.only, canary_id)
            if os.getpid() == own_pid:  # A test may have forked.
                channel.write(json.dumps(answer))
        except BaseException:
            traceback.print_exc()
        finally:
            # An orderly exit is slow, and waits for any thread that a test has left behind.
            try:
                for stream in (channel, sys.stdout, sys.stderr):
                    stream.flush()
            finally:
                os._exit(0)


def without_canary(answer, canary_id):
    """Checks the canary's results and removes them. Its id is random, so an answer that was made up lacks them."""
    if "results" not in answer:
        return answer
    canaries = [result[1] for result in answer["results"] if result[0] == canary_id]
    results = [result for result in answer["results"] if result[0] != canary_id]
    if "passed" in canaries:
        raise Tampered("a test that must fail passed, so pytest or an assertion function was replaced")
    if not canaries and any(result[1] == "passed" for result in results):
        raise Tampered("the results did not come from pytest")
    return {"results": results, "unloaded": answer["unloaded"]}


def set_inspectable(allowed):
    """Whether other processes of this user can reach this one's memory and open files through /proc."""
    ctypes.CDLL(None).prctl(PR_SET_DUMPABLE, ctypes.c_ulong(allowed), 0, 0, 0)


def open_report():
    set_inspectable(False)
    descriptor = int(os.environ.pop("SWESTREAM_DESCRIPTOR"))
    os.set_inheritable(descriptor, False)
    return os.fdopen(descriptor, "w")


def prefix_of(file):
    """What the ids of a file's tests start with."""
    return os.path.relpath(file, "/testbed") + "::"


def read_json(path):
    with open(path) as file:
        return json.load(file)


def run_all(arguments, report):
    """Yields the answer of each session."""
    task = read_json(os.path.join(HELPERS, "run.json"))
    split = arguments.index("--")
    groups = [arguments[split + 1 :], ["/testbed/" + path for path in task["more"]]]
    only = None
    if "ONLY_TESTS" in os.environ:
        only = set(read_json(os.environ.pop("ONLY_TESTS")))
        wanted = {test.partition("::")[0] + "::" for test in only}
        groups = [[file for file in files if prefix_of(file) in wanted] for files in groups]
    sessions = Sessions(task, arguments[:split], only, report)
    for files in groups:
        yield from sessions.run([file for file in files if os.path.exists(file)])
    # A module that the fix has yet to add is one that does not load, so its doctests can go from failing to passing.
    modules = [path for path in task["doctests"] if "/testbed/" + path in groups[0]]
    absent = [path for path in modules if not os.path.exists("/testbed/" + path)]
    yield {"results": [], "unloaded": [[path + "::", "No such module: " + path] for path in absent]}


def main(arguments):
    with open_report() as report:
        try:
            answers = list(run_all(arguments, report))
        except Tampered as sign:
            answers = [{"results": [[str(sign), "tampered"]], "unloaded": []}]
        report.truncate(0)
        report.write(json.dumps(answers))


if __name__ == "__main__":
    main(sys.argv[1:])
