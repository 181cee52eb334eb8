"""The `.git` folder of a task's image: a commit, its history back to a tag, and nothing else."""

import io
import json
import tarfile
import tempfile
from pathlib import Path

from swestream_tui.sources.git import Git, lines

_DEEPENINGS = 6
Graph = dict[str, list[str]]
"""Commits with their parents."""


def pack_testbed(git: Git, commit: str) -> bytes:
    graph, cut = _history(git, commit)
    tags = _tags(git, graph)
    wanted = lines([*graph, *tags.values()])
    objects = git.run("rev-list", "--objects", "--no-walk", "--missing=allow-any", "--stdin", stdin=wanted)
    files = {
        "HEAD": b"ref: refs/heads/main\n",
        "config": _config(commit),
        "refs/heads/main": lines([commit]),
        "packed-refs": lines(f"{target} {name}" for name, target in sorted(tags.items())),
        **({"shallow": lines(sorted(cut))} if cut else {}),
    }
    with tempfile.TemporaryDirectory(prefix="swestream-") as folder:
        # Git drafts a pack among its objects. It only borrows the mirror's, which may be read-only.
        borrowed = json.dumps(
            str(git.path.absolute() / git.text("rev-parse", "--git-path", "objects")), ensure_ascii=False
        )
        apart = Git(git.path, {**git.env, "GIT_OBJECT_DIRECTORY": folder, "GIT_ALTERNATE_OBJECT_DIRECTORIES": borrowed})
        apart.run("pack-objects", "-q", "--threads=1", "--delta-base-offset", f"{folder}/pack/pack", stdin=objects)
        files |= {f"objects/pack/{file.name}": file.read_bytes() for file in Path(folder, "pack").iterdir()}
    return _tar(files)


def _history(git: Git, commit: str) -> tuple[Graph, set[str]]:
    """The commits to keep, and those whose parents are cut off.

    Git cuts all of a commit's parents or none. So a merge that reaches past the tag makes the history go deeper, or
    else `git describe` would count another distance than in the whole repository.
    """
    tag = git.maybe("describe", "--tags", "--abbrev=0", "--match=*[0-9]*", commit)
    floor = (tag and git.maybe("rev-parse", "--verify", f"refs/tags/{tag}^{{commit}}")) or commit
    for _ in range(_DEEPENINGS):
        rows = git.text("rev-list", "--parents", commit, "--not", f"{floor}^@").splitlines()
        graph = {name: parents for name, *parents in map(str.split, rows)}
        joined = [parents for parents in graph.values() if any(parent in graph for parent in parents)]
        strays = {parent for parents in joined for parent in parents if parent not in graph}
        if not strays or not (floor := git.maybe("merge-base", "--octopus", floor, *strays)):
            break
    cut = {name for name, parents in graph.items() if not any(parent in graph for parent in parents)}
    return graph | {stray: [] for stray in strays}, cut | strays


def _tags(git: Git, graph: Graph) -> dict[str, str]:
    refs = {
        name: target
        for target, name in (row.split(" ") for row in git.maybe("show-ref", "--tags", "-d").split("\n") if row)
    }
    return {
        name: target for name, target in refs.items() if "^" not in name and refs.get(f"{name}^{{}}", target) in graph
    }


def _config(commit: str) -> bytes:
    core = "[core]\n\trepositoryformatversion = {}\n\tfilemode = true\n\tbare = false\n\tlogallrefupdates = false\n"
    return (
        core.format(0) if len(commit) == 40 else core.format(1) + "[extensions]\n\tobjectformat = sha256\n"
    ).encode()


def _tar(files: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for folder in ("", "/objects", "/objects/pack", "/refs", "/refs/heads", "/refs/tags"):
            info = tarfile.TarInfo(f".git{folder}")
            info.type, info.mode = tarfile.DIRTYPE, 0o755
            archive.addfile(info)
        for name, content in sorted(files.items()):
            info = tarfile.TarInfo(f".git/{name}")
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
    return buffer.getvalue()
