"""`arthoi humanscore score | train | evaluate`"""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

_Checkpoint = Annotated[Path, typer.Option(help="The reward model's file.")]
_Preferences = Annotated[Path, typer.Argument(help="The folder of hf_records_idx_*.parquet.")]
_Clips = Annotated[
    Path | None, typer.Option(help="The folder that holds the exports. Default: PREFERENCES.")
]
_Device = Annotated[str | None, typer.Option(help="cpu, cuda:0, … Default: a GPU if there is one.")]
_Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
_CONTEXT = typer.Option(min=0.02, max=5, help="The seconds of each clip that the model sees.")


def register(app: typer.Typer) -> None:
    group = typer.Typer(no_args_is_help=True, help="Score, train and evaluate HumanScore.")
    for command in (score, train, evaluate):
        group.command()(command)
    app.add_typer(group, name="humanscore")


def score(
    export: Annotated[Path, typer.Argument(help="A folder with a rollouts.jsonl.")],
    checkpoint: _Checkpoint,
    tracker: Annotated[str | None, typer.Option(help="The tracker, if there are several.")] = None,
    device: _Device = None,
    as_json: _Json = False,
) -> None:
    """Print the HumanScore, from 0 to 100, of each motion of a HumanTracker export."""
    from pytest_arthoi.cli.progress_bar import progress_bar
    from pytest_arthoi.humanscore.checkpoint import load_model
    from pytest_arthoi.humanscore.column import entries_of, score_entries

    entries, scores = entries_of(export, tracker), {}
    with progress_bar("scoring") as progress:
        for entry, result in score_entries(load_model(checkpoint, device=device), entries):
            scores[entry.motion_id] = result.humanscore
            if result.nonfinite_frame is not None or entry.truncated_nonfinite_at is not None:
                frames = sum(result.window_frames)
                note = f"is scored on the {frames} frames before it stops being finite"
                typer.echo(f"{entry.path}: {note}", err=True)
            progress(len(scores), len(entries))
    lines = (f"{value:6.2f}  {motion}" for motion, value in scores.items())
    print(json.dumps(scores, indent=2) if as_json else "\n".join(lines))


def train(
    preferences: _Preferences,
    out: Annotated[Path, typer.Option(help="The folder for best.pt, last.pt and training.json.")],
    clips: _Clips = None,
    contact: Annotated[
        bool, typer.Option(help="Use the blocks foot_contact and foot_force.")
    ] = True,
    next_reference: Annotated[
        bool, typer.Option(help="Use the three next_ref2acu blocks.")
    ] = False,
    context: Annotated[float, _CONTEXT] = 5,
    epochs: Annotated[int, typer.Option(help="Passes over the training pairs.")] = 20,
    batch_size: Annotated[int, typer.Option(help="Pairs in one step.")] = 8,
    learning_rate: Annotated[float, typer.Option(help="AdamW's largest rate.")] = 1e-4,
    weight_decay: Annotated[float, typer.Option(help="AdamW's weight decay.")] = 1e-5,
    tie_weight: Annotated[float, typer.Option(help="The weight of a `similar` pair.")] = 1,
    temperature: Annotated[float, typer.Option(help="Divides the difference of rewards.")] = 1,
    d_model: Annotated[int, typer.Option(help="The network's width.")] = 256,
    nhead: Annotated[int, typer.Option(help="The number of attention heads.")] = 8,
    num_layers: Annotated[int, typer.Option(help="The number of encoder layers.")] = 4,
    dim_feedforward: Annotated[int, typer.Option(help="The feed-forward width.")] = 1024,
    dropout: Annotated[float, typer.Option(help="The dropout rate.")] = 0.1,
    pooling: Annotated[str, typer.Option(help="How frames are pooled: mean, max or cls.")] = "mean",
    downsample_rate: Annotated[int, typer.Option(help="Use only every n-th frame.")] = 1,
    seed: Annotated[int, typer.Option(help="The seed of training, not of the split.")] = 42,
    device: _Device = None,
) -> None:
    """Train a reward model. The same command resumes a run that was stopped."""
    options = dict(locals())
    from pytest_arthoi.cli.progress_bar import progress_bar
    from pytest_arthoi.humanscore import training
    from pytest_arthoi.humanscore.network import Architecture
    from pytest_arthoi.storage.config import validate

    options["architecture"] = {name: options[name] for name in Architecture.model_fields}
    options["context_frames"] = _frames(context)
    stated = {name: options[name] for name in training.Training.model_fields if name in options}
    settings = validate(training.Training, stated, "options")
    with progress_bar("training") as progress:
        report = training.train(
            preferences, out, settings, clips=clips, device=device, progress=progress
        )
    best = report["best"]
    print(
        f"Kept epoch {best['epoch']} of {epochs}, with a validation accuracy of "
        f"{best['validation_accuracy']:.3f}: {out / 'best.pt'}"
    )


def evaluate(
    preferences: _Preferences,
    checkpoint: _Checkpoint,
    clips: _Clips = None,
    context: Annotated[float | None, _CONTEXT] = None,
    device: _Device = None,
    as_json: _Json = False,
) -> None:
    """Print how often HumanScore and each analytic metric agree with the test preferences."""
    from pytest_arthoi.cli.progress_bar import progress_bar
    from pytest_arthoi.humanscore.agreement import evaluate_agreement
    from pytest_arthoi.humanscore.checkpoint import load_model

    model = load_model(checkpoint, device=device)
    frames = None if context is None else _frames(context)
    with progress_bar("evaluating") as progress:
        report = evaluate_agreement(
            model, preferences, clips=clips, context_frames=frames, progress=progress
        )
    print(json.dumps(report, indent=2) if as_json else _table(report))


def _frames(seconds: float) -> int:
    from pytest_arthoi.errors import ArthoiError
    from pytest_arthoi.rollout.humantracker.blocks import FPS

    if seconds != seconds:  # NaN passes every check of a range
        raise ArthoiError("--context: found nan, expected 0.02 to 5 seconds")
    return round(seconds * FPS)


def _table(report: dict[str, Any]) -> str:
    from tabulate import tabulate

    def cell(rate: dict[str, Any]) -> str:
        bounds = "one motion" if rate["low"] is None else f"{rate['low']:.3f}, {rate['high']:.3f}"
        return f"{rate['preference_accuracy']:.3f} [{bounds}]"

    overall, judges = report["overall"], {"HumanScore": report, **report["analytic"]}
    means = [(n, cell(own["category_mean"]), cell(own["overall"])) for n, own in judges.items()]
    groups = [*report["by_category"].items(), *report["by_tracker_pair"].items()]
    parts = [(name, cell(rate), f"{rate['counted']} pairs") for name, rate in groups]
    return "\n".join(
        [
            f"Agreement with {overall['counted']} preferences on {overall['motions']} test "
            "motions, with 95 % intervals over motions",
            tabulate(means, ("", "mean over categories", "pooled"), "plain"),
            "\nHumanScore by category and by pair of trackers",
            tabulate(parts, tablefmt="plain", disable_numparse=True),
        ]
    )
