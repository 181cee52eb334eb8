"""What a user may choose tasks by."""

from dataclasses import dataclass


@dataclass(frozen=True)
class TaskFilters:
    """A task must match one value of each field that has any."""

    ids: tuple[str, ...] = ()
    languages: tuple[str, ...] = ()
    repos: tuple[str, ...] = ()
    provenance: tuple[str, ...] = ()
    reviewers: tuple[str, ...] = ()
    """`rules`, `person`, `model` for any model, or a model's name."""
    strength: tuple[str, ...] = ()
    split: tuple[str, ...] = ()
    include_held: bool = False
    solved: tuple[str, ...] = ()
    """How often some model has solved it: `never`, `sometimes` or `always`."""
    solvers: tuple[str, ...] = ()
    """The models that `solved` is about. One of them must have attempted the task."""
    assurance: tuple[str, ...] = ()
    kept_back: tuple[str, ...] = ()
    """Whether its tests hold cases that the statement does not show: `some` or `none`."""
