"""The options that choose tasks, shared by `export` and `rollout`."""

from collections.abc import Sequence
from typing import Annotated, Any

import typer

from swestream_tui.catalogue.filters import TaskFilters


def _option(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text, rich_help_panel="Filters (each may be repeated)")


Ids = Annotated[list[str] | None, typer.Argument(metavar="[ID]...", help="With no id, every accepted task.")]
Languages = Annotated[list[str] | None, _option("NAME", "python, javascript, typescript, go, rust, java, c or cpp.")]
Repos = Annotated[list[str] | None, _option("OWNER/NAME", "Tasks of this repository.")]
Provenances = Annotated[list[str] | None, _option("KIND", "original or augmented.")]
Reviewers = Annotated[list[str] | None, _option("WHO", "rules, person, model, or a model's name.")]
Strengths = Annotated[list[str] | None, _option("KIND", "Of the tests: strong, weak or unmeasured.")]
Splits = Annotated[list[str] | None, _option("SIDE", "train or test, by repository.")]
Assurances = Annotated[list[str] | None, _option("LEVEL", "legacy, executed, reviewed or solved.")]
KeptBack = Annotated[list[str] | None, _option("HOW_MANY", "Cases that the statement does not show: some or none.")]
Solved = Annotated[list[str] | None, _option("HOW", "By a model's rollouts: never, sometimes or always.")]
Solvers = Annotated[list[str] | None, _option("NAME", "Tasks that this model has attempted; --solved is about it.")]


def of(*options: Sequence[str] | None, **named: Sequence[str] | None) -> TaskFilters:
    """The filters in the order of the fields of `TaskFilters`, or by name. A value may be a list with commas."""
    in_order: list[Any] = [_values(option) for option in options]
    by_name: dict[str, Any] = {name: _values(option) for name, option in named.items()}
    return TaskFilters(*in_order, **by_name)


def _values(option: Sequence[str] | None) -> tuple[str, ...]:
    return tuple(part.strip() for value in option or () for part in value.split(",") if part.strip())
