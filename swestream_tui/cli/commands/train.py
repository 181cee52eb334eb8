"""`swestream train`: fine-tuning on an sft export."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from swestream_tui.cli.app import SetOption, WorkspaceOption, app
from swestream_tui.cli.invocation import Invocation
from swestream_tui.domain.errors import Fatal, InputError


@app.command(rich_help_panel="Use the tasks")
def train(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="From `swestream export --format sft`.")],
    model: Annotated[str, typer.Option(metavar="NAME", help="A Hugging Face model's name, or its folder.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FOLDER", help="For the tuned model.")],
    resume: Annotated[bool, typer.Option("--resume", help="Go on from the checkpoint in that folder.")] = False,
    workspace: WorkspaceOption = None,
    flags: SetOption = None,
) -> None:
    """Fine-tune a model on resolved trajectories, with TRL."""
    settings, file, output = (
        Invocation.of(context, workspace, flags).settings.train,
        file.expanduser(),
        output.expanduser(),
    )
    if not file.is_file() or not file.stat().st_size:
        raise InputError(f"{file} is missing or empty. `swestream export --format sft` writes a file to train on.")
    if resume and not any(output.glob("checkpoint-*")):
        raise InputError(f"{output} holds no checkpoint to resume from.")
    if not resume and output.exists() and (output.is_file() or any(output.iterdir())):
        raise InputError(f"{output} is in use. Choose another folder, or give --resume.")
    if find_spec("trl") is None:
        raise Fatal("Training needs TRL. Install SWE-Stream with its `train` extra: pip install -e '.[train]'")
    from swestream_tui.training import trainer_for

    trainer = trainer_for(file, model, output, settings, print)
    trainer.train(resume_from_checkpoint=resume)
    trainer.save_model()
    trainer.save_state()
    print(f"Wrote the tuned model to {output}. Serve it, then run `swestream rollout --split test` against it.")
