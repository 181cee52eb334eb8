"""Reading what an import stores. A name in it may become a path or an argument of a program, so each is checked."""

import re
from dataclasses import replace

from swestream_tui import ecosystems
from swestream_tui.bundle.format import BundledRepo, history_file, repo_file, task_file
from swestream_tui.bundle.reader import Bundle
from swestream_tui.bundle.repos import COMMIT, REF, URL
from swestream_tui.domain.candidate import State
from swestream_tui.domain.task import Dossier, Task
from swestream_tui.store.histories import History, run_ids

_ID = re.compile(r"\w[-\w.]{0,239}", re.ASCII)
_REPO = re.compile(r"\w[-\w.]{0,119}/(?!\.\.?$)[-\w.]{1,120}", re.ASCII)
_IMAGE = re.compile(r"localhost/swestream/task:\w[-\w.]{0,127}", re.ASCII)
_LAST_SECOND = 253402300799
"""Of the year 9999."""


def read_repo(bundle: Bundle, name: str) -> BundledRepo:
    repo = bundle.read(file := repo_file(name, "json"), BundledRepo)
    sound: dict[str, object] = {
        "name": repo.name == name and _REPO.fullmatch(name),
        "address": not repo.url or URL.fullmatch(repo.url),
        "ref": all(map(REF.fullmatch, repo.refs)),
        "commit": all(map(COMMIT.fullmatch, (*repo.refs.values(), *repo.shallow))),
        "object format": repo.object_format in ("sha1", "sha256"),
        "pack": repo_file(name, "pack") in bundle.files,
    }
    _require(bundle, file, sound)
    return repo


def read_history(bundle: Bundle, name: str) -> History:
    history = bundle.read(file := history_file(name), History)
    candidate, dossier = history.record.candidate, history.record.dossier
    sound: dict[str, object] = {
        "id": candidate.id == name and _ID.fullmatch(name),
        "repository": _REPO.fullmatch(candidate.repo),
        "commit": COMMIT.fullmatch(candidate.base_commit) and COMMIT.fullmatch(candidate.merge_commit),
        "date": 0 <= candidate.merged_at <= _LAST_SECOND,
        "language": candidate.language in ecosystems.languages().values(),
        "test run": all(run_id in history.runs for run_id in run_ids(history.record)),
        "rollout": all(
            past.rollout.finished and all("role" in message for message in past.messages) for past in history.rollouts
        ),
    }
    if task := Task.of(candidate, dossier):
        stated = bundle.task(name).spec
        sound |= {
            "state": candidate.validated and candidate.state in (State.ACCEPTED, State.HELD),
            "change": all(map(COMMIT.fullmatch, task.change.commits)),
            "image": _IMAGE.fullmatch(stated.image)
            and (task.spec.image, task.spec.image_id) == (stated.image, stated.image_id),
            "pack": repo_file(candidate.repo, "json") in bundle.files,
        }
    else:
        sound["state"] = candidate.state is State.REJECTED and dossier == Dossier() and history.decisions
        sound["task"] = task_file(name) not in bundle.files
    _require(bundle, file, sound)
    at_rest = replace(candidate, attempt_id=None, paused=False)
    return replace(history, record=replace(history.record, candidate=at_rest))


def _require(bundle: Bundle, file: str, sound: dict[str, object]) -> None:
    for what, is_sound in sound.items():
        if not is_sound:
            raise bundle.damaged(file, f"has no valid {what}")
