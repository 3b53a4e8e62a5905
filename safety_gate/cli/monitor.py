"""safety-gate monitor: failure detectors for learned policies."""

import argparse
from collections.abc import Callable, Iterable
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from tqdm import tqdm

from safety_gate.cli.commands import add_command
from safety_gate.cli.output import print_json, say
from safety_gate.monitor import conformal
from safety_gate.monitor.metrics import evaluate, score_tasks
from safety_gate.monitor.model import DETECTORS, Model, check_destination, load_model, save_model
from safety_gate.monitor.rollouts import by_task, load_rollouts
from safety_gate.monitor.safe_files import import_safe
from safety_gate.monitor.training import ALPHA, DEFAULT_DETECTOR, calibrate, first_model, train
from safety_gate.pddl.errors import InputError

EXAMPLES = {
    "init": ["-o first.npz"],
    "train": [
        "rollouts/pi05 -o pi05.npz",
        "rollouts/pi05 -o pi05.npz --alpha 0.05 --ignore features",
    ],
    "calibrate": ["pi05.npz rollouts/new_tasks"],
    "evaluate": ["pi05.npz rollouts/other_tasks --plot scores.png"],
    "import": ["safe/openvla/libero_10 -o rollouts/openvla"],
}
FOLDER = "one policy's rollouts, a TASK.npz for each task"
MODEL = "a file from `safety-gate monitor train`"
RATE = "the share of successful episodes that may raise an alarm"
PICTURES = (".png", ".svg", ".pdf")


def configure_monitor(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _examples(EXAMPLES)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, summary: str, run: Callable[..., int]) -> Callable[..., object]:
        sub = add_command(commands, name, summary, _examples([name]))
        sub.set_defaults(run=run)
        return sub.add_argument

    add = command("init", "write a first detector, under which a new policy is recorded", _init)
    add("-o", "--output", type=Path, required=True, metavar="MODEL", help="the file to write")
    add("--alpha", type=float, default=ALPHA, help=f"{RATE} (default: %(default)s)")

    add = command("train", "train and calibrate a detector on recorded rollouts", _train)
    add("folder", type=Path, metavar="DIR", help=FOLDER)
    add("-o", "--output", type=Path, required=True, metavar="MODEL", help="the file to write")
    add("--detector", choices=DETECTORS, default=DEFAULT_DETECTOR, help="default: %(default)s")
    add("--alpha", type=float, default=ALPHA, help=f"{RATE} (default: %(default)s)")
    add(
        "--ignore",
        action="append",
        default=[],
        metavar="NAME",
        help='a signal, or "features", that the running policy will not supply; repeatable',
    )
    add("--epochs", type=int, help="passes over the data, for SAFE's networks")
    add("--seed", type=int, default=0, help="fixes the split and the first weights (default: 0)")

    add = command("calibrate", "set thresholds for tasks from their successes", _calibrate)
    add("model", type=Path, metavar="MODEL", help=MODEL)
    add("folder", type=Path, metavar="DIR", help=FOLDER)
    add("-o", "--output", type=Path, metavar="FILE", help="the file to write (default: MODEL)")
    add("--alpha", type=float, help=f"{RATE} (default: the model's)")

    add = command("evaluate", "measure a detector on rollouts that it never saw", _evaluate)
    add("model", type=Path, metavar="MODEL", help=MODEL)
    add("folder", type=Path, metavar="DIR", help=FOLDER)
    add("--json", action="store_true", help="print one JSON document")
    add("--plot", type=Path, metavar="FILE", help=f"draw the scores, as {', '.join(PICTURES)}")

    add = command("import", "convert SAFE's rollouts of OpenVLA, π0 or π0-FAST", _import)
    add("source", type=Path, metavar="SOURCE", help="a folder that SAFE's scripts wrote")
    add("-o", "--output", type=Path, required=True, metavar="DIR", help="the folder to write")


def _examples(commands: Iterable[str]) -> str:
    lines = (f"  safety-gate monitor {name} {rest}" for name in commands for rest in EXAMPLES[name])
    return "\n".join(["examples:", *lines])


def _init(arguments: argparse.Namespace) -> int:
    if arguments.output.exists():
        raise InputError("exists. Choose another name.", str(arguments.output))
    save_model(first_model(arguments.alpha), arguments.output)
    needed = conformal.successes_needed(arguments.alpha)
    say(f"Wrote {arguments.output}. It stops a policy for NaN or a gap, and records its episodes.")
    say(
        f"It detects no failure of a task before that task has succeeded {needed} times, so stay"
        f" by the stop button. After {2 * needed} successes, run `safety-gate monitor train`."
    )
    return 0


def _train(arguments: argparse.Namespace) -> int:
    check_destination(arguments.output)
    rollouts = load_rollouts(arguments.folder)
    model = train(
        rollouts,
        arguments.detector,
        alpha=arguments.alpha,
        ignore=arguments.ignore,
        seed=arguments.seed,
        epochs=arguments.epochs,
        progress=partial(tqdm, desc="Training", unit="epoch", leave=False, disable=None),
    )
    save_model(model, arguments.output)
    width, names = model.inputs.feature_width, ", ".join(model.inputs.signal_names)
    reads = [f"{width} hidden features"] * bool(width) + [f"the signals {names}"] * bool(names)
    failures, apart = sum(not rollout.success for rollout in rollouts), len(model.pooled)
    say(f"Wrote {arguments.output}: {arguments.detector} on {' and '.join(reads) or 'time'}.")
    say(
        f"It learnt from {len(rollouts) - failures - apart} successes and {failures} failures."
        f" Another {apart} successes set its thresholds."
    )
    _say_tasks(model, by_task(rollouts))
    return 0


def _calibrate(arguments: argparse.Namespace) -> int:
    model, output = load_model(arguments.model), arguments.output or arguments.model
    check_destination(output)
    rollouts = load_rollouts(arguments.folder)
    model = calibrate(model, rollouts, model.alpha if arguments.alpha is None else arguments.alpha)
    save_model(model, output)
    say(f"Wrote {output}.")
    _say_tasks(model, by_task(rollouts))
    return 0


def _say_tasks(model: Model, tasks: Iterable[str]) -> None:
    for task in tasks:
        levels = model.levels(task)
        state = f"calibrated on {levels.successes} successes, threshold {levels.threshold:.3g}"
        if not levels.calibrated:
            state = f"not calibrated: {levels.successes} of {levels.successes_needed} successes"
        say(f"  {task}: {state}")
    say(
        f"On a calibrated task, expect a false alarm in up to {model.alpha * 100:g}% of successful"
        " episodes. The monitor calibrates any other task as its successes come in."
    )


def _evaluate(arguments: argparse.Namespace) -> int:
    if arguments.plot and arguments.plot.suffix.lower() not in PICTURES:
        raise InputError(f"must end in one of {', '.join(PICTURES)}.", str(arguments.plot))
    if arguments.plot and not find_spec("matplotlib"):
        raise InputError("--plot needs matplotlib: pip install matplotlib")
    model, rollouts = load_model(arguments.model), load_rollouts(arguments.folder)
    tasks = score_tasks(model, rollouts)
    report = evaluate(model, rollouts, tasks)
    if arguments.plot:
        from safety_gate.monitor.plot import plot_scores

        plot_scores(tasks, arguments.plot)
    (print_json if arguments.json else _say_report)(report)
    return 0


def _say_report(report: dict[str, Any]) -> None:
    def figure(name: str, group: str = "") -> str:
        value, spread = (part.get(group, part)[name] for part in (report, report["intervals"]))
        interval = " [{:.2f}, {:.2f}]".format(*spread) if spread else ""
        return "none" if value is None else f"{value:.2f}{interval}"

    needed = conformal.successes_needed(report["alpha"])
    say(
        "{detector} at alpha {alpha}: {episodes} episodes, {failures} failures, {tasks} tasks."
        " Brackets hold 95% intervals over tasks.".format(**report)
    )
    say(f"Early AUC {figure('early_auc')}; within tasks {figure('within_task_auc')}.")
    say(f"{'Threshold':<26}{'False alarms':<20}{'Caught':<20}Detection time")
    for title, group in (
        (f"per task, {needed} successes", "per_task"),
        ("per task, learnt live", "learnt_live"),
        ("one for all tasks", ""),
        ("while uncalibrated", "uncalibrated"),
    ):
        cells = (figure(name, group) for name in ("false_alarm_rate", "caught", "detection_time"))
        say((f"{title:<26}" + "".join(f"{cell:<20}" for cell in cells)).rstrip())
    if left_out := ", ".join(report["too_few_successes"]):
        say(f"The rows per task need more than {needed} successes, and leave out {left_out}.")
    if report["trained_on"]:
        say(
            f"These figures are optimistic: it was trained on {report['trained_on']} episodes here."
        )
    if report["censored"]:
        say(f"False alarms are understated: {report['censored']} episodes ran under an alarm.")


def _import(arguments: argparse.Namespace) -> int:
    progress = partial(tqdm, desc="Importing", unit="episode", leave=False, disable=None)
    for task, outcomes in import_safe(arguments.source, arguments.output, progress).items():
        say(f"{task}: {sum(outcomes)} successes and {outcomes.count(False)} failures")
    say(f"Wrote {arguments.output}.")
    return 0
