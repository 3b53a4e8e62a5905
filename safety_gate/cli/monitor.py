"""safety-gate monitor: failure detectors for learned policies."""

import argparse
from functools import partial
from pathlib import Path

from tqdm import tqdm

from safety_gate.cli.output import say
from safety_gate.monitor.model import check_destination, save_model
from safety_gate.monitor.rollouts import load_rollouts
from safety_gate.monitor.training import ALPHA, EPOCHS, train

EXAMPLES = """examples:
  safety-gate monitor train rollouts/pi05 -o pi05.npz
  safety-gate monitor train rollouts/pi05 -o pi05.npz --alpha 0.05
"""


def configure_monitor(parser: argparse.ArgumentParser) -> None:
    parser.epilog = EXAMPLES
    command = parser.add_subparsers(required=True, metavar="COMMAND").add_parser(
        "train",
        help="train and calibrate a detector on recorded rollouts",
        description="Train and calibrate a detector on recorded rollouts.",
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = command.add_argument
    add("folder", type=Path, metavar="DIR", help="one policy's rollouts, a TASK.npz for each task")
    add("-o", "--output", type=Path, required=True, metavar="MODEL", help="the file to write")
    add(
        "--alpha",
        type=float,
        default=ALPHA,
        help="the share of successful episodes that may raise an alarm (default: %(default)s)",
    )
    add("--detector", choices=["safe-mlp"], default="safe-mlp", help="the kind of detector")
    add("--epochs", type=int, default=EPOCHS, help="passes over the data (default: %(default)s)")
    add("--seed", type=int, default=0, help="fixes the split and the first weights (default: 0)")
    command.set_defaults(run=_train)


def _train(arguments: argparse.Namespace) -> int:
    check_destination(arguments.output)
    rollouts = load_rollouts(arguments.folder)
    progress = partial(tqdm, desc="Training", unit="epoch", leave=False, disable=None)
    model = train(rollouts, arguments.alpha, arguments.seed, arguments.epochs, progress)
    save_model(model, arguments.output)
    failures = sum(not rollout.success for rollout in rollouts)
    names = ", ".join(model.inputs.signal_names)
    reads = f"the signals {names}" if names else f"{model.inputs.feature_width} hidden features"
    say(f"Wrote {arguments.output}: {model.detector.name} on {reads}.")
    say(f"It learned from {len(rollouts) - failures} successes and {failures} failures.")
    say(
        f"On the recorded tasks, expect a false alarm in up to {model.alpha * 100:g}% of"
        " successful episodes. That does not carry over to other tasks."
    )
    return 0
