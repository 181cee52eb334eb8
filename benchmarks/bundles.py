"""The size of a bundle, and how export and import grow with the number of tasks.

    python benchmarks/bundles.py size WORKSPACE [ID...]
    python benchmarks/bundles.py scale WORKSPACE [--rows 10000 100000] [--format FORMAT]...

`size` sets a bundle's bytes beside those of `podman save` of each task's image.

`scale` copies the workspace's first accepted task, each time as another commit, with 100 to a repository. It gives each
command's CPU seconds and peak memory. Podman is hidden, so that only rows are measured. It needs about 150 kB a row
under TMPDIR.
"""

import argparse
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from corpus import print_table, swestream

from swestream_tui.sandbox.service import podman_command
from swestream_tui.workspace import Workspace

A_REPOSITORY = 100


def saved_bytes(image):
    with subprocess.Popen([*podman_command(), "save", "--quiet", image], stdout=subprocess.PIPE) as saving:
        total = sum(map(len, iter(lambda: saving.stdout.read(2**20), b"")))
    assert saving.returncode == 0
    return total


def size(options, folder):
    command = swestream(options.workspace, "export", *options.ids, "--format=bundle", "--output", folder / "bundle")
    subprocess.run(command, stdout=sys.stderr, check=True)
    images = [json.loads(file.read_text())["spec"]["image_id"] for file in folder.glob("bundle/tasks/*.json")]
    files = {file: file.stat().st_size for file in folder.rglob("*") if file.is_file()}
    totals = {
        "`podman save` of each image": sum(map(saved_bytes, images)),
        "The bundle": sum(files.values()),
        "The bundle without its images": sum(n for file, n in files.items() if "images" not in file.parts),
    }
    rows = [(name, f"{total / 1e6:,.1f}", f"{total / len(images) / 1e6:,.2f}") for name, total in totals.items()]
    print_table((f"{len(images)} tasks", "MB", "MB a task"), rows)


def new_commits(mirror, task, repo, total):
    """Commits with the task's parent and tree."""
    tree = subprocess.check_output(["git", "-C", mirror, "rev-parse", f"{task['merge_commit']}^{{tree}}"], text=True)
    stream = ""
    for number in range(1, total + 1):
        stream += f"commit refs/tips/{number}\nmark :{number}\ncommitter {repo} <a@example.invalid> {number} +0000\n"
        stream += f'data 0\nfrom {task["base_commit"]}\nM 040000 {tree.strip()} ""\n\nget-mark :{number}\n'
    return subprocess.check_output(["git", "-C", mirror, "fast-import", "--quiet"], input=stream, text=True).split()


def multiply(source, path, rows):
    """Makes a workspace in which only the copies are tasks."""
    (workspace := Workspace(path)).create()
    with closing(sqlite3.connect(Workspace(source).database)) as original:
        original.execute("VACUUM INTO ?", (str(workspace.database),))
    with closing(sqlite3.connect(workspace.database)) as db, db:
        db.row_factory = sqlite3.Row
        task = dict(db.execute("SELECT * FROM candidates WHERE state = 'accepted' ORDER BY id").fetchone())
        del task["seq"]
        columns = [row["name"] for row in db.execute("PRAGMA table_info(candidates)") if row["name"] in task]
        insert = f"INSERT INTO candidates ({', '.join(columns)}) VALUES ({', '.join(':' + each for each in columns)})"
        db.execute("UPDATE candidates SET state = 'rejected', code = 'duplicate'")
        for start in range(0, rows, A_REPOSITORY):
            repo = f"copies/repo{start // A_REPOSITORY}"
            shutil.copytree(Workspace(source).mirror(task["repo"]), mirror := workspace.mirror(repo))
            db.execute("INSERT INTO repos (name, location) VALUES (?, ?)", (repo, f"https://example.invalid/{repo}"))
            for commit in new_commits(mirror, task, repo, min(A_REPOSITORY, rows - start)):
                name = f"{repo.replace('/', '__')}-{commit[:10]}"
                db.execute(insert, task | {"id": name, "repo": repo, "merge_commit": commit, "fingerprint": commit})
                db.execute(
                    "INSERT INTO parts SELECT ?, name, value FROM parts WHERE candidate_id = ?", (name, task["id"])
                )


def cost(command, env, rows):
    """The CPU seconds and the peak of resident memory of a command that must tell of this many tasks."""
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as process:
        said = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0 and f" {rows:,} tasks" in said, said
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 2**10


def scale(options, folder):
    (folder / "bin").mkdir()
    (folder / "bin/git").symlink_to(shutil.which("git"))
    env, table = os.environ | {"PATH": str(folder / "bin"), "CONTAINER_HOST": ""}, []
    for rows in options.rows:
        multiply(options.workspace.resolve(), (work := folder / str(rows)) / "from", rows)
        export = swestream(work / "from", "export", "--output")
        commands = {
            **{f"`export --format {each}`": [*export, work / each, f"--format={each}"] for each in options.format},
            "`export --format bundle`": [*export, work / "bundle", "--format=bundle", "--no-images"],
            "`import`": swestream(work / "to", "import", work / "bundle"),
        }
        for name, command in commands.items():
            seconds, peak = cost(command, env, rows)
            table.append((name, f"{rows:,}", f"{seconds:,.1f}", f"{seconds / rows * 1000:.1f}", f"{peak:.0f}"))
            print(*table[-1], file=sys.stderr)
        shutil.rmtree(work)
    print_table(("Command", "Tasks", "CPU s", "CPU ms a task", "Peak MiB"), sorted(table, key=lambda row: row[0]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=("size", "scale"))
    parser.add_argument("workspace", type=Path)
    parser.add_argument("ids", nargs="*")
    parser.add_argument("--rows", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--format", action="append", default=[], help="also time this export, such as swebench or hub")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="bundles-") as scratch:
        {"size": size, "scale": scale}[given.what](given, Path(scratch))
