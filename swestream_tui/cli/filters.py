"""The options that choose tasks, shared by `export` and `rollout`."""

from collections.abc import Sequence
from typing import Annotated, Any

import typer

from swestream_tui.catalogue.filters import TaskFilters


def _option(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text, rich_help_panel="Filters (each may be repeated)")


Ids = Annotated[list[str] | None, typer.Argument(metavar="[ID]...", help="With no id, every accepted task.")]
Languages = Annotated[list[str] | None, _option("NAME", "python, javascript, typescript, go, java or cpp.")]
Repos = Annotated[list[str] | None, _option("OWNER/NAME", "Tasks of this repository.")]
Provenances = Annotated[list[str] | None, _option("KIND", "original or augmented.")]
Reviewers = Annotated[list[str] | None, _option("WHO", "rules, person, model, or a model's name.")]
Strengths = Annotated[list[str] | None, _option("KIND", "Of the tests: strong, weak or unmeasured.")]
Splits = Annotated[list[str] | None, _option("SIDE", "train or test, by repository.")]


def of(*options: Sequence[str] | None) -> TaskFilters:
    """In the order of the fields of `TaskFilters`. A value may be a list with commas."""
    ids, languages, repos, provenance, reviewers, strength, split = (
        tuple(part.strip() for value in values or () for part in value.split(",") if part.strip()) for values in options
    )
    return TaskFilters(ids, languages, repos, provenance, reviewers, strength, split)
