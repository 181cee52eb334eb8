"""The data set card: what an export holds, where it came from, and what it does not promise."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from importlib.metadata import version

from swestream_tui.catalogue.finished import FinishedTask
from swestream_tui.domain.text import count, one_line
from swestream_tui.export.request import ExportRequest, Format, Summary
from swestream_tui.settings import Settings

_USE = {
    Format.SWEBENCH: "swebench eval {name} --gold --run-id check",
    Format.SCALE_SWE: "python -c \"import datasets; print(datasets.load_dataset('{kind}', data_files='{name}'))\"",
    Format.HARBOR: "harbor run --path {name} --agent oracle --env podman --no-delete",
    Format.SFT: "swestream train {name} --model BASE_MODEL --output tuned",
    Format.TRAJECTORIES: "mini-extra inspect {name}",
    Format.BUNDLE: "swestream import {name}",
    Format.HUB: "python -c \"import datasets; print(datasets.load_dataset('{name}'))\"",
}
_WHAT = """\
In each task, at least one hidden test fails before the fix and
passes after it. A task is `original` if its statement and tests all come from the repository's history, and
`augmented` if examples were added, or a model or a person wrote some. Its assurance is `executed` if only rules checked
it, `reviewed` if a model or a person read it, `solved` if a solver resolved it, and `legacy` if its statement predates
those rules."""
_LIMITS = """\
- Code, tests and statements keep the licence of their repository. Each licence was named by rule from the licence
  files at the task's base commit; read those before you publish. `unknown` grants nothing.
- The changes are public or were at hand, so a model may have seen them, fixes included, in its training data.
- The tests accept the original fix. They may accept a wrong solution, or refuse a right one.
- Where no case is kept back, a solution that hard-codes the examples of the statement may pass.
- A reviewer of `rules` means that only mechanical checks were made; a model's verdicts are model-labelled.
- Results were validated without a network. A solver that has one can download the fix.
- Statements are as people wrote them, and may name people."""


class Card:
    def __init__(self, request: ExportRequest, settings: Settings) -> None:
        self._request, self._settings = request, settings
        self._counts: dict[str, Counter[str]] = defaultdict(Counter)

    def add(self, task: FinishedTask, solver: str = "") -> None:
        about = task.about
        facts = {
            "Repository and licence": f"{task.spec.repo} ({about.license})",
            "Language": about.language,
            "Provenance": about.provenance,
            "Assurance": about.assurance,
            "Cases kept back": "some" if about.kept_back else "none",
            "Statement by": about.statement_by,
            "Reviewer": about.reviewer,
            "State": about.state,
            "Strength of the tests": about.strength,
            "Split": about.split,
            **({"Solver": solver} if solver else {}),
        }
        for title, value in facts.items():
            self._counts[title][value] += 1

    def text(self, summary: Summary) -> str:
        """It holds no date and no path, so the same export gives the same card."""
        return "\n".join(self._lines(summary)) + "\n"

    def _lines(self, summary: Summary) -> Iterator[str]:
        request = self._request
        yield "---\nlicense: other\ntask_categories:\n- text-generation\ntags:\n- code\n- swestream"
        if request.format is Format.HUB and (splits := sorted(self._counts["Split"], reverse=True)):
            yield "configs:\n- config_name: default\n  data_files:"
            yield from (f"  - split: {split}\n    path: data/{split}-*" for split in splits)
        yield "---\n"
        yield f"# {count(summary.written, summary.noun)} in the {request.format} format\n"
        yield f"Made by SWE-Stream {version('swestream-tui')} from merged changes. {_WHAT}\n"
        kind = "parquet" if request.is_parquet else "json"
        yield f"    {_USE[request.format].format(name=summary.output.name, kind=kind)}\n"
        if request.release:
            yield f"This is the release `{request.release}`.\n"
        if request.changed_since:
            yield f"It holds only the tasks that are new or changed since the release `{request.changed_since}`.\n"
        if request.format.holds_tasks:
            yield f"## Images\n\n{self._images()}\n"
        yield "## Counts\n"
        for title, counted in self._counts.items():
            yield from _table(title, dict(sorted(counted.items())))
        if chosen := {
            name: values for name, values in vars(request.filters).items() if isinstance(values, tuple) and values
        }:
            yield "Chosen by " + "; ".join(f"{name}: {', '.join(values)}" for name, values in chosen.items()) + ".\n"
        if summary.left_out:
            yield from _table("Left out", {cause: len(names) for cause, names in summary.left_out.items()})
        yield "## Settings\n\nThese chose and split the tasks. A task's `evidence` has what was checked in it.\n"
        for section, values in self._settings.model_dump(mode="json", include={"split", "exclude"}).items():
            yield from (f"    {section}.{key} = {json.dumps(value)}" for key, value in values.items() if value != [])
        yield f"\n## Limits\n\n{_LIMITS}"

    def _images(self) -> str:
        request = self._request
        if request.push:
            where = f"The images are in `{request.push}`, one tag a task."
        elif request.format is Format.BUNDLE and not request.no_images:
            where = "The images are in `images/`, an OCI layout. `swestream import` and `open_tasks` load them."
        elif request.archive:
            where = f"Load the images first: `podman load --input {request.archive.name}`."
        else:
            where = "The images are only on the machine that made them."
        if request.format is Format.HARBOR:
            where += " Without the `docker_image` line in `task.toml`, Harbor builds each from its Dockerfile instead."
        return where


def _table(title: str, counted: dict[str, int]) -> Iterator[str]:
    yield f"| {title} | Count |\n|---|--:|"
    yield from (f"| {one_line(value).replace('|', '/')} | {total:,} |" for value, total in counted.items())
    yield ""
