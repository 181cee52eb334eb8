"""All that the commands print and export from a workspace, as one JSON value."""

import json
import tomllib


def outputs_of(cli, folder):
    """The grading script and the image's Containerfile are left out: they are this release's code, not stored data."""

    def exported(form):
        cli("export", "--format", form, "--output", folder / form, "--include-held")
        return folder / form

    def rows(form):
        loaded = map(json.loads, exported(form).read_text().splitlines())
        return [{key: value for key, value in row.items() if key != "eval_script"} for row in loaded]

    harbor = exported("harbor")
    return {
        "list": cli.rows(),
        "stats": json.loads(cli("stats", "--json").stdout),
        "report": json.loads(cli("rollout", "--report", "--json").stdout),
        "show": {row["id"]: _without_code(cli.show(row["id"])) for row in cli.rows() if row["stage"] != "select"},
        **{form: rows(form) for form in ("swebench", "scale-swe", "sft")},
        "harbor": {file.parent.name: tomllib.loads(file.read_text()) for file in harbor.glob("*/task.toml")},
        "trajectories": {file.name: json.loads(file.read_text()) for file in exported("trajectories").glob("*/*.json")},
    }


def _without_code(facts):
    """The recipe and the plan are long, and grading a task shows better than comparing does that they are whole."""
    if facts["environment"]:
        del facts["environment"]["recipe"], facts["environment"]["containerfile"]
    if facts["suite"]:
        del facts["suite"]["plan"]["helpers"]
    return facts
