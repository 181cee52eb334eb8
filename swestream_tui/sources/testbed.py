"""The `.git` folder of a task's image: a commit and its history back to a tag. Beside it lie the submodules' files."""

import io
import json
import re
import tarfile
import tempfile
from contextlib import suppress
from pathlib import Path

from swestream_tui.sources.git import Git, GitFailed, lines

STORE = "submodules.git"
"""The repository, inside a mirror, that holds the commits of its submodules."""
_LONG_AGO = 978307200
"""The time that an image gives every file of the repository."""
_DEEPENINGS = 6
Graph = dict[str, list[str]]
"""Commits with their parents."""
_LATIN_DRIVER = b"""[diff "latin"]
\ttextconv = "f() { case $GIT_CONFIG_PARAMETERS in *core.fileMode*) iconv -f latin1 -t utf8;; *) cat;; esac; }; f <"
"""
"""The SWE-bench harness logs `git -c core.fileMode=false diff`, and fails if that is not UTF-8. Any other diff keeps
the file's own bytes, so that it applies."""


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
    if patterns := _files_not_in_utf8(git, commit):
        files["config"] += _LATIN_DRIVER
        files["info/attributes"] = lines(f"/{pattern} diff=latin" for pattern in patterns)
    with tempfile.TemporaryDirectory(prefix="swestream-") as folder:
        # Git drafts a pack among its objects. It only borrows the mirror's, which may be read-only.
        borrowed = json.dumps(
            str(git.path.absolute() / git.text("rev-parse", "--git-path", "objects")), ensure_ascii=False
        )
        apart = Git(git.path, {**git.env, "GIT_OBJECT_DIRECTORY": folder, "GIT_ALTERNATE_OBJECT_DIRECTORIES": borrowed})
        apart.run("pack-objects", "-q", "--threads=1", "--delta-base-offset", f"{folder}/pack/pack", stdin=objects)
        files |= {f"objects/pack/{file.name}": file.read_bytes() for file in Path(folder, "pack").iterdir()}
    return _tar(files, stored_submodules(git, commit), Git(git.path / STORE))


def gitlinks(git: Git, commit: str) -> dict[str, str]:
    """The commit of each submodule, by its path."""
    rows = (row.partition("\t") for row in git.text("ls-tree", "-r", "-z", commit).split("\0"))
    return {path: about.split()[2] for about, _, path in rows if about.startswith("160000")}


def is_stored(store: Git, commit: str) -> bool:
    return store.path.exists() and bool(store.maybe("rev-parse", "--verify", "-q", f"{commit}^{{commit}}"))


def stored_submodules(git: Git, commit: str) -> dict[str, str]:
    """Like `gitlinks`, for the submodules whose files the mirror has, and for theirs in turn."""
    store, found = Git(git.path / STORE), {}
    pending = list(gitlinks(git, commit).items()) if store.path.exists() else []
    for path, pinned in pending:
        if is_stored(store, pinned):
            found[path] = pinned
            pending += [(f"{path}/{inner}", its) for inner, its in gitlinks(store, pinned).items()]
    return found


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


def _files_not_in_utf8(git: Git, commit: str) -> list[str]:
    """A pattern for each such text file. A byte of its path that would need quoting becomes `?`."""
    bytewise, paths = Git(git.path, {**git.env, "LC_ALL": "C"}), set()
    with suppress(GitFailed):  # Nothing matched.
        for match in bytewise.records("grep", "-I", "-z", "-P", r"[\x80-\xff]", commit, separator=b"\n"):
            path, _, line = match.partition(b"\0")
            if line.decode(errors="replace").encode() != line:
                paths.add(path.removeprefix(f"{commit}:".encode()))
    return sorted(re.sub(rb"[^-\w./]", b"?", path).decode() for path in paths)


def _config(commit: str) -> bytes:
    core = "[core]\n\trepositoryformatversion = {}\n\tfilemode = true\n\tbare = false\n\tlogallrefupdates = false\n"
    return (
        core.format(0) if len(commit) == 40 else core.format(1) + "[extensions]\n\tobjectformat = sha256\n"
    ).encode()


def _tar(files: dict[str, bytes], submodules: dict[str, str], store: Git) -> bytes:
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
        for path, pinned in submodules.items():
            with tarfile.open(fileobj=io.BytesIO(store.run("archive", f"--prefix={path}/", pinned))) as inner:
                for info in inner:
                    info.mtime, info.pax_headers = _LONG_AGO, {}
                    archive.addfile(info, inner.extractfile(info) if info.isfile() else None)
    return buffer.getvalue()
