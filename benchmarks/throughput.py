"""Accepted tasks a CPU hour, beside other checkouts and the usual way, and where the CPU time goes.

    python benchmarks/throughput.py --workspace DIR [--limit 30] [--usual CHECKOUT] [--against NAME=CHECKOUT]...
                                    [--plot FILE.svg] [--set KEY=VALUE]... [CLONE...]

The sides run at the same time. Each has a workspace and a Podman store of its own in DIR, and begins with only the base
image. A side that is there already is only read. The usual way is a checkout that is made to share no layer above the
toolchain, and to repeat every test. The floor is one run on each side of the fix of all the tests that a candidate was
tried with. Leave CONTAINER_HOST unset. Plots need matplotlib.
"""

import argparse
import json
import os
import subprocess
import sys
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from corpus import cpu_seconds, print_table, query

HERE = Path(__file__).resolve().parent
OURS, USUAL, REST = "This checkout", "The usual way", "Other programs"
FATES = """
    SELECT c.id, c.state, c.code, v.value -> '$.lists.f2p', v.value -> '$.lists.p2p'
    FROM candidates c LEFT JOIN parts v ON v.candidate_id = c.id AND v.name = 'validation' WHERE c.stage != 'select'
"""


def own_store(folder):
    """The variables that give Podman an empty store in `folder`."""
    folder.mkdir(exist_ok=True)
    settings = folder / "storage.conf"
    settings.write_text(f'[storage]\ndriver = "overlay"\ngraphroot = "{folder}/images"\nrunroot = "{folder}/run"\n')
    return {"CONTAINERS_STORAGE_CONF": str(settings), "XDG_CACHE_HOME": str(folder / "cache")}


def measure(workspace, checkout, options, flags):
    """Runs one side, and writes its record."""
    variables = os.environ | own_store(workspace.with_suffix(".store").resolve()) | {"PYTHONPATH": str(checkout)}
    settings = ["--workspace", workspace, *(f"--set={flag}" for flag in options.set)]
    doctor = [sys.executable, "-P", "-m", "swestream_tui", *settings, "doctor"]
    subprocess.run(doctor, env=variables, stdout=sys.stderr, check=True)  # Builds the base image.
    so_far = workspace.with_suffix(".part")
    command = [sys.executable, "-P", HERE / "metered.py", so_far, *flags, *settings, "run", "--headless"]
    total = cpu_seconds([*command, f"--limit={options.limit}", *options.clones], env=variables)
    metered = sum(json.loads(line)["seconds"] for line in so_far.read_text().splitlines())
    with so_far.open("a") as file:
        print(json.dumps({"kind": REST, "seconds": total - metered}), file=file)
    so_far.rename(workspace.with_suffix(".jsonl"))


class Side:
    def __init__(self, name, checkout, options):
        self.name, self.workspace = name, options.workspace / name.lower().replace(" ", "-")
        record = self.workspace.with_suffix(".jsonl")
        if not record.exists():
            measure(self.workspace, checkout, options, ["--usual"] if name == USUAL else [])
        self.work = [json.loads(line) for line in record.read_text().splitlines()]
        self.fates = {name: tuple(fate) for name, *fate in query(self.workspace, FATES)}
        self.accepted = sum(state == "accepted" for state, *_ in self.fates.values())
        self.seconds = sum(piece["seconds"] for piece in self.work)

    def by(self, key):
        """CPU seconds for each accepted task."""
        found = Counter()
        for piece in self.work:
            found[piece.get(key, "outside the sandboxes")] += piece["seconds"] / self.accepted
        return found

    @property
    def floor(self):
        runs = defaultdict(list)
        for piece in (each for each in self.work if each.get("files")):
            runs[piece["candidate"]].append((-piece["files"], piece["seconds"]))
        return 2 * sum(min(each)[1] for each in runs.values())

    def row(self):
        rate, cores = 3600 * self.accepted / self.seconds, self.seconds / self.accepted / self.by("kind")["Engine"]
        figures = (f"{figure:,.0f}" for figure in (self.seconds, rate, cores))
        return [self.name, len(self.fates), self.accepted, *figures, f"{self.seconds / self.floor:.1f}"]


def differences(ours, theirs):
    for name in sorted(ours.fates.keys() & theirs.fates.keys()):
        mine, other = ours.fates[name], theirs.fates[name]
        if mine[:2] != other[:2]:
            yield f"{name}: {' '.join(mine[:2]).strip()} here, and {' '.join(other[:2]).strip()} there"
        for kind, *lists in zip(("F2P", "P2P"), mine[2:], other[2:], strict=True):
            here, there = (set(json.loads(each or "[]")) for each in lists)
            if here != there:
                yield f"{name}: {kind} gains {len(here - there)}, loses {len(there - here)}, as {min(here ^ there)}"


def plot(sides, file):
    import matplotlib.pyplot as pyplot

    pyplot.rcParams["svg.fonttype"] = "none"
    pyplot.rcParams["axes.prop_cycle"] = pyplot.cycler(color=pyplot.cm.Paired.colors)
    figure, charts = pyplot.subplots(2, figsize=(7, 2 + len(sides)), layout="constrained", sharex=True)
    for axes, key in zip(charts, ("stage", "kind"), strict=True):
        shares, left = [side.by(key) for side in sides], [0] * len(sides)
        for part in dict.fromkeys(part for each in shares for part in each):
            widths = [each[part] for each in shares]
            axes.barh([side.name for side in sides], widths, left=left, label=part)
            left = list(map(sum, zip(left, widths, strict=True)))
        axes.legend(title=f"By {key}", fontsize="x-small", loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
    charts[1].set_xlabel("CPU seconds for each accepted task")
    figure.savefig(file, metadata={"Date": None})


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", nargs="*", type=Path)
    parser.add_argument("--workspace", type=Path, required=True)
    parser.add_argument("--limit", type=int, default=30)
    parser.add_argument("--usual", type=Path, metavar="CHECKOUT")
    parser.add_argument("--against", action="append", default=[], metavar="NAME=CHECKOUT")
    parser.add_argument("--plot", type=Path)
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    options = parser.parse_args()
    options.workspace.mkdir(parents=True, exist_ok=True)
    checkouts = {OURS: HERE.parent} | dict(each.split("=", 1) for each in options.against)
    checkouts |= {USUAL: options.usual} if options.usual else {}
    with ProcessPoolExecutor(len(checkouts)) as pool:  # A process counts the CPU time of all its children together.
        sides = list(pool.map(Side, checkouts, checkouts.values(), [options] * len(checkouts)))
    head = ("", "Candidates", "Accepted", "CPU s", "Tasks a CPU hour", "Cores an engine feeds", "Times the floor")
    print_table(head, [side.row() for side in sides])
    print()
    kinds = dict.fromkeys(kind for side in sides for kind in side.by("kind"))
    rows = [[kind, *(f"{side.by('kind')[kind]:.1f}" for side in sides)] for kind in kinds]
    print_table(("CPU s a task", *(side.name for side in sides)), rows)
    for other in sides[1:]:
        print(f"\nAgainst {other.name}:", *(list(differences(sides[0], other)) or ["no difference"]), sep="\n- ")
    if options.plot:
        plot(sides, options.plot)


if __name__ == "__main__":
    main()
