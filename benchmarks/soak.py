"""Runs the engine for a long time through trouble, and compares its tasks with a calm run's. Exits 1 on any fault.

    sudo mount -t tmpfs -o size=512m,mode=1777 tmpfs DIR
    python benchmarks/soak.py --minutes 120 [--disk DIR] [--seed 1] [--every 20] [--reply 0] [--set KEY=VALUE]...

One workspace is fed generated repositories that differ only in a name, so each must end as the calm run's one does. At
seeded random times the engine or its Podman service is killed, the engine is suspended, the disk fills, sources vanish,
or the model server fails. The engine is killed only in the first half, so that the second shows whether it grows.

The disk is filled only if `--disk` names an empty file system of its own, of at most 4 GiB. The workspace lies there.
"""

import argparse
import asyncio
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from corpus import query, swestream
from kills import containers

from swestream_tui.domain.reading import SourceFilters
from swestream_tui.sandbox.monitors import monitors
from swestream_tui.store import requests
from swestream_tui.store.database import open_database
from swestream_tui.workspace import Workspace

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.support.history import History
from tests.support.model import ModelServer, Raw, agreeable, error

CHANGES = 3
GROWTH = 1.25
"""More memory or open files than this many times the earlier figure is a leak."""
FAILURES = (error(500, "down"), error(429, "slow down", {"Retry-After": "1"}), Raw(200, "<html>"), Raw(200, {"id": 1}))
FATES = """
    SELECT c.repo, c.title, c.state, c.code, v.value -> '$.lists.f2p', v.value -> '$.lists.p2p', s.value ->> '$.text'
    FROM candidates c LEFT JOIN parts v ON v.candidate_id = c.id AND v.name = 'validation'
    LEFT JOIN parts s ON s.candidate_id = c.id AND s.name = 'statement'
"""
FINISHED = """
    SELECT count(*) FROM (SELECT 1 FROM candidates GROUP BY repo HAVING min(state IN ('accepted', 'held', 'rejected')))
"""


def generate(folder, name):
    """A repository with two fixes, and one change whose test passes without it."""
    history = History(folder / name)
    source, tests = (
        f"def {name}(number):\n",
        f"from tiny import {name}\n\n\ndef test_zero():\n    assert not {name}(0)\n",
    )
    files = {"tiny.py": f"{source}    return number\n", "tests/test_tiny.py": tests}
    history.commit("Start", files)
    for number in range(1, CHANGES + 1):
        wanted = number * (2 if number < CHANGES else 1)
        source += f"    if number == {number}:\n        return {name}(0) + {wanted}\n"
        tests += f"\n\ndef test_case_{number}():\n    assert {name}({number}) == {wanted}\n"
        message = f"Fix case {number} (#{number})\n\n`{name}({number})` gives a wrong answer. It should give {wanted}."
        history.commit(message, {"tiny.py": f"{source}    return number\n", "tests/test_tiny.py": tests})
    return history.path


def slow_model(seconds, rng):
    def answer(request):
        time.sleep(rng.uniform(0, 2 * seconds))
        return agreeable(request)

    return answer


def fates(workspace):
    """By repository, with its own name taken out."""
    found = defaultdict(set)
    for repo, *fate in query(workspace, FATES):
        found[repo].add(repr(fate).replace(repo.rpartition("/")[2], "NAME"))
    return found


class Soak:
    def __init__(self, workspace, sources, server, options):
        self.workspace, self.sources, self.server, self.options = workspace, sources, server, options
        self.rng, self.engine = random.Random(options.seed), None
        self.fed, self.starts, self.samples, self.troubles = 0, 0, [], Counter()
        self.log = (sources.parent / f"{workspace.name}.log").open("a")
        self.sources.mkdir()
        self.workspace.mkdir()

    def feed(self):
        async def add(path):
            async with open_database(self.workspace / "swestream.db") as db:
                await requests.add(db, [str(path)], CHANGES, SourceFilters())

        asyncio.run(add(generate(self.sources, f"scale{self.fed:05}")))
        self.fed += 1

    @property
    def unfinished(self):
        return self.fed and self.fed - query(self.workspace, FINISHED)[0][0]

    def keep_running(self):
        """As a service manager would."""
        if self.engine is None or self.engine.poll() is not None:
            settings = ["engine.min_free_disk=16MiB", "engine.retry_seconds=1", *self.options.set]
            flags = [*self.server.flags, *(f"--set={each}" for each in settings)]
            command = swestream(self.workspace, *flags, "run", "--headless")
            self.engine = psutil.Popen(command, stdout=self.log, stderr=self.log)
            self.starts += 1

    def wait(self, seconds, feeding=True):
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            while feeding and self.unfinished < 2:
                self.feed()
            self.keep_running()
            time.sleep(1)
            with suppress(psutil.Error):
                if time.time() > self.engine.create_time() + 30:
                    self.samples.append((self.starts, self.engine.memory_info().rss / 2**20, self.engine.num_fds()))

    def finish(self):
        """Ends once the work is done, or has not moved for a quarter of an hour."""
        for _ in range(900):
            if not self.unfinished:
                break
            self.wait(1, feeding=False)
        with suppress(psutil.TimeoutExpired):
            self.engine.wait(60)
        self.stop()

    def stop(self):
        if self.engine and self.engine.poll() is None:
            self.engine.terminate()
            self.engine.wait()

    def trouble(self, may_kill):
        """Each kind comes once before any comes again."""
        kinds = [self.service_killed, self.suspension, self.sources_gone, self.model_failing]
        kinds += [self.engine_killed] if may_kill else []
        kinds += [self.disk_full] if self.options.disk else []
        self.rng.shuffle(kinds)
        kind = min(kinds, key=lambda each: self.troubles[each.__name__])
        self.troubles[kind.__name__] += 1
        print(f"-- {kind.__name__}", file=self.log, flush=True)
        with kind():
            time.sleep(self.rng.uniform(0.2, 1) * self.options.every)

    def services(self):
        with suppress(psutil.NoSuchProcess):
            return [child for child in self.engine.children() if "service" in child.cmdline()]
        return []

    @contextmanager
    def engine_killed(self):
        with suppress(psutil.NoSuchProcess):
            self.engine.kill()
        self.engine.wait()
        self.keep_running()
        yield

    @contextmanager
    def service_killed(self):
        for service in self.services():
            with suppress(psutil.NoSuchProcess):
                service.kill()
        yield

    @contextmanager
    def suspension(self):
        """Podman's service goes on, since it may hold a lock that other users of the store need."""
        with suppress(psutil.NoSuchProcess):
            self.engine.suspend()
        try:
            yield
        finally:
            with suppress(psutil.NoSuchProcess):
                self.engine.resume()

    @contextmanager
    def sources_gone(self):
        self.feed()
        away = self.sources.rename(self.sources.with_suffix(".away"))
        yield
        away.rename(self.sources)

    @contextmanager
    def model_failing(self):
        rng = random.Random(self.rng.random())
        usual, self.server.script = self.server.script, lambda _: rng.choice(FAILURES)
        yield
        self.server.script = usual
        self.server.requests.clear()

    @contextmanager
    def disk_full(self):
        self.feed()
        with tempfile.TemporaryFile(dir=self.options.disk, buffering=0) as filler:
            with suppress(OSError):
                while filler.write(bytes(2**16)):
                    pass
            yield


def growth(samples):
    """Memory and open files in the second and the last quarter of the longest-lived engine's life."""
    [(life, length)] = Counter(start for start, *_ in samples).most_common(1)
    rows = [figures for start, *figures in samples if start == life]
    quarters = rows[length // 4 : length // 2 + 1], rows[length * 3 // 4 :]
    return length, [[statistics.median(row[column] for row in part) for part in quarters] for column in (0, 1)]


def judge(soak, calm):
    """Prints the figures, and returns the faults."""
    made = fates(soak.workspace)
    faults = [f"{repo} differs: {sorted(fate ^ calm)}" for repo, fate in made.items() if fate != calm]
    states = dict(map(tuple, query(soak.workspace, "SELECT state, count(*) FROM candidates GROUP BY 1")))
    broken = dict(map(tuple, query(soak.workspace, "SELECT result, count(*) FROM attempts GROUP BY 1")))
    print(f"Trouble: {dict(soak.troubles)}\n{soak.fed} repositories, {soak.starts} starts: {states}\nSteps: {broken}")
    if soak.samples:
        length, figures = growth(soak.samples)
        for name, (early, late) in zip(("MiB", "open files"), figures, strict=True):
            print(f"Over {length} samples of one engine: {early:.0f} to {late:.0f} {name}")
            faults += [f"the engine's {name} grew"] if late > GROWTH * early + 16 else []
    usual = ("swestream.db", "swestream.db-wal", "swestream.db-shm", "engine.lock", "repos")
    litter = [path.name for path in soak.workspace.iterdir() if path.name not in usual]
    litter += [path.name for path in (soak.workspace / "repos").iterdir() if path.suffix != ".git"]
    checks = {
        f"only {len(made)} repositories were read": len(made) != soak.fed,
        "containers are left": containers(soak.workspace),
        "containers' monitors are left": monitors(f"swestream-{Workspace.at(soak.workspace).key}-"),
        f"files are left: {litter}": litter,
        "the log holds a traceback": "Traceback" in Path(soak.log.name).read_text(),
        "the database is damaged": query(soak.workspace, "PRAGMA integrity_check")[0][0] != "ok",
    }
    return faults + [fault for fault, found in checks.items() if found]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--minutes", type=float, default=120)
    parser.add_argument("--every", type=float, default=20, help="mean seconds between troubles, and their longest")
    parser.add_argument("--reply", type=float, default=0, help="mean seconds that the model takes to answer")
    parser.add_argument("--disk", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    options = parser.parse_args()
    disk = options.disk
    if disk and (not os.path.ismount(disk) or shutil.disk_usage(disk).total > 2**32 or any(disk.glob("[!l]*"))):
        sys.exit(f"{disk} must be an empty file system of its own, of at most 4 GiB.")
    folder = Path(tempfile.mkdtemp(prefix="soak-"))
    print(f"The logs are in {folder}.", flush=True)
    with ModelServer(agreeable) as server:
        calm = Soak(folder / "calm", folder / "calm-sources", server, options)
        soak = Soak((disk or folder) / "soak", folder / "sources", server, options)
        try:
            calm.feed()
            calm.finish()
            [expected] = fates(calm.workspace).values()
            server.script = slow_model(options.reply, random.Random(options.seed))
            start, seconds = time.monotonic(), options.minutes * 60
            while (elapsed := time.monotonic() - start) < seconds:
                soak.wait(1 + min(soak.rng.expovariate(1 / options.every), seconds - elapsed))
                soak.trouble(may_kill=elapsed < seconds / 2)
            soak.finish()
            faults = judge(soak, expected)
        finally:
            for each in (calm, soak):
                each.stop()
                subprocess.run(swestream(each.workspace, "gc", "--tasks"), stdout=each.log, stderr=each.log)
    print("\n".join(faults) or "Every repository ended as in the calm run, and nothing was left behind.")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
