"""Fine-tuning on an sft export with TRL. Importing this needs the `train` extra."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import datasets
import torch
import transformers
import trl
from trl import chat_template_utils

from swestream_tui.domain.errors import InputError
from swestream_tui.domain.text import count, one_line
from swestream_tui.settings.rollout import TrainSettings

_TEMPLATE = Path(__file__).with_name("chat_template.jinja")


def trainer_for(file: Path, model: str, output: Path, settings: TrainSettings, say: Callable[[str], None]) -> Any:
    """An `SFTTrainer` whose loss falls on the assistant's turns only."""
    rows, arguments = _rows(file), _arguments(output, settings)
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(model)
        if not arguments.chat_template_path and not chat_template_utils.supports_tool_calling(tokenizer):
            say(f"The chat template of {model} drops tool calls. It gets one that keeps them.")
            tokenizer.chat_template = _TEMPLATE.read_text(encoding="utf-8")
        trainer = trl.SFTTrainer(model, arguments, train_dataset=rows, processing_class=tokenizer)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot train {model}: {one_line(str(error), 600)}") from error
    # A trajectory that is cut short would teach the model to stop in the middle, so long ones are left out whole.
    most = min(settings.max_tokens, getattr(trainer.model.config, "max_position_embeddings", settings.max_tokens))
    trainer.train_dataset = trainer.train_dataset.filter(lambda row: len(row["input_ids"]) <= most)
    if not len(trainer.train_dataset):
        raise InputError(f"Every row of {file} is longer than the {most:,} tokens that {model} is trained with.")
    if dropped := len(rows) - len(trainer.train_dataset):
        say(f"Left out {count(dropped, 'row')} longer than {most:,} tokens.")
    return trainer


def _rows(file: Path) -> Any:
    try:
        rows = datasets.Dataset.from_json(str(file))
    except (datasets.exceptions.DatasetGenerationError, ValueError) as error:
        raise InputError(f"{file} is not JSON Lines: {one_line(str(error.__cause__ or error))}") from error
    if "messages" not in rows.column_names:
        raise InputError(f"{file} has no `messages`. `swestream export --format sft` writes a file to train on.")
    if "reward" in rows.column_names:  # An export with --include-failed holds attempts that no model should imitate.
        rows = rows.filter(lambda row: row["reward"] == 1 and row.get("ending", "answered") == "answered")
    if not len(rows):
        raise InputError(f"{file} holds no resolved trajectory.")
    return rows


def _arguments(output: Path, settings: TrainSettings) -> Any:
    gpu = torch.cuda.is_available()
    values = {
        "output_dir": str(output),
        "assistant_only_loss": True,
        "max_length": None,
        "per_device_train_batch_size": 1,
        "gradient_accumulation_steps": max(1, settings.batch_size // int(os.environ.get("WORLD_SIZE", "1"))),
        "learning_rate": settings.learning_rate,
        "num_train_epochs": settings.epochs,
        "lr_scheduler_type": "cosine",
        "warmup_steps": settings.warmup,
        "weight_decay": settings.weight_decay,
        "bf16": gpu and torch.cuda.is_bf16_supported(),
        "logging_steps": 1,
        "save_strategy": "epoch",
        "save_total_limit": 1,
        "report_to": "none",
    }
    try:
        return trl.SFTConfig(**values | settings.trl)
    except (TypeError, ValueError) as error:
        raise InputError(f"TRL refuses the train settings: {one_line(str(error))}") from error
