"""Grades /testbed as it stands. It runs on the image's own Python, from the folder that it was unpacked in."""

import importlib
import json
import os
import re
import signal
import subprocess
import sys
import threading
from pathlib import Path
from typing import IO, Any

HERE = Path(__file__).parent
WORST_LAST = ("passed", "skipped", "failed")
LONGEST_MESSAGE = 2000
Result = tuple[str, str, str, float]
"""A test's id, outcome, message and seconds."""


def printable(name: str, whole: bool = True) -> str:
    """An id that survives being a line of a log."""

    def escaped(text: str) -> str:
        return "".join(f"\\u{{{ord(char):x}}}" for char in text)

    name = "".join(char if char.isprintable() else escaped(char) for char in name)
    return re.sub(r"^ |>(?=>>>>)" + ("| $" if whole else ""), lambda found: escaped(found[0]), name)


def unprintable(name: str) -> str:
    """The id as the runner knows it: the reverse of `printable`."""
    return re.sub(r"\\u\{([0-9a-f]{1,5}|10[0-9a-f]{4})\}", lambda found: chr(int(found[1], 16)), name)


def relay(stream: IO[bytes]) -> None:
    """Passes the tests' output on, without the markers that a harness looks for."""
    while line := stream.readline(65536):
        sys.stdout.buffer.write(line.replace(b">>>>>", b">> >>").rstrip(b"\r\n").replace(b"\r", b"\n") + b"\n")
        sys.stdout.buffer.flush()


def run(spec: dict[str, Any], report: Path) -> None:
    env = {name: value for name, value in os.environ.items() if name not in ("INPUT", "OUTPUT")}
    env |= {"TZ": "UTC", "LANG": "C.UTF-8", "PYTHONDONTWRITEBYTECODE": "1", "CPUS": str(spec["cpus"])}
    env |= {"REPORT": str(report), "HELPERS": str(HERE / "helpers"), "SWESTREAM_TURN": str(spec["turn"])}
    env.pop("ONLY_TESTS", None)
    if spec["only"] is not None:
        # An id may hold what looks like an escape, so both readings are asked for.
        (HERE / "only.json").write_text(json.dumps(sorted({*spec["only"], *map(unprintable, spec["only"])})))
        env["ONLY_TESTS"] = str(HERE / "only.json")
    process = subprocess.Popen(
        ["/bin/bash", str(HERE / "command.sh")],
        env=env,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    )
    relaying = threading.Thread(target=relay, args=(process.stdout,), daemon=True)
    relaying.start()
    os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
    os.killpg(process.pid, signal.SIGKILL)
    relaying.join(2)


def result_of(name: str, outcome: str, message: str = "", seconds: float = 0) -> Result:
    """What a reader yielded, which may leave out the message and the seconds."""
    message = "" if outcome == "passed" else str(message).strip()[:LONGEST_MESSAGE]
    return (
        printable(name, whole=outcome != "unloaded"),
        outcome,
        message.encode(errors="replace").decode(),
        float(seconds),
    )


def read(report: Path) -> tuple[dict[str, Result], dict[str, str]]:
    """The results by id, and why each id prefix did not load. Of two results for one id, the worse counts."""
    results: dict[str, Result] = {}
    unloaded: dict[str, str] = {}
    try:
        for fields in importlib.import_module("reader").read(report):
            name, outcome, message, _ = result = result_of(*fields)
            if outcome == "unloaded":
                unloaded[name] = unloaded.get(name) or message
            elif name:
                results[name] = max(results.get(name, result), result, key=lambda each: WORST_LAST.index(each[1]))
    except Exception as error:
        print(f"The report cannot be read, so no test passed: {printable(repr(error))}")
        return {}, {}
    return results, dict(sorted(unloaded.items()))


def main() -> int:
    sys.path[:0] = [str(HERE), str(HERE / "helpers")]
    import restore

    spec = json.loads((HERE / "spec.json").read_text())
    answer: dict[str, Any] = {"results": [], "unloaded": {}, "problem": restore.prepare(spec, HERE)}
    if answer["problem"]:
        print(printable(answer["problem"]))
    else:
        report = HERE / f"report-{os.urandom(8).hex()}"
        report.mkdir()
        run(spec, report)
        results, answer["unloaded"] = read(report)
        wanted = results.keys() if spec["only"] is None else set(spec["only"])
        answer["results"] = [result for name, result in results.items() if name in wanted]
    outcomes = {name: outcome for name, outcome, _, _ in answer["results"]}
    passed = {name: outcomes.get(name) == "passed" for name in spec["required"]}
    lines = (f"[{'PASSED' if good else 'FAILED'}] {name}\n" for name, good in passed.items())
    (HERE / "verdicts").write_text("".join(lines), encoding="utf-8")
    if "OUTPUT" in os.environ:
        Path(os.environ["OUTPUT"]).write_text(json.dumps(answer))
    return 0 if passed and all(passed.values()) else 1


if __name__ == "__main__":
    status = main()
    sys.stdout.flush()
    os._exit(status)  # A stray process may still hold the pipe that the relay reads.
