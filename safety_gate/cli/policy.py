"""`safety-gate policy`: the small learned policy of the simulated kitchen, and its episodes."""

import argparse
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from tqdm import tqdm

from safety_gate.cli.commands import add_command
from safety_gate.cli.output import say
from safety_gate.monitor.rollouts import Rollout, by_task, save_rollouts
from safety_gate.nodes.policy_bench import kitchen_bench, on_all_cores
from safety_gate.pddl.errors import InputError
from safety_gate.sim.imitation import TASKS, demonstrate, teach, widened
from safety_gate.sim.imitation_episodes import draw
from safety_gate.skills.policy.small import SmallPolicy, check_destination
from safety_gate.verifier.shipped import CONFIG

EXAMPLES = """examples:
  safety-gate policy train -o policy.npz
  safety-gate policy record --policy policy.npz -o rollouts
  safety-gate monitor train rollouts --alpha 0.05 -o policy_detector.npz"""

SEEDS = 100_000
"""Each --seed has this many episodes for demonstrations, then as many for recording."""


def configure_policy(parser: argparse.ArgumentParser) -> None:
    parser.epilog = EXAMPLES
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, summary: str, run: Callable[..., int]) -> Callable[..., object]:
        sub = add_command(commands, name, summary, EXAMPLES)
        sub.set_defaults(run=run)
        sub.add_argument("--seed", type=_count(0), default=0, help="default: %(default)s")
        return sub.add_argument

    add = command("train", "learn from a scripted teacher's demonstrations in MuJoCo", _train)
    add("-o", "--output", type=Path, required=True, metavar="FILE", help="the weights to write")
    add("--demonstrations", type=_count(2), default=40, help="default: %(default)s")
    add("--steps", type=_count(10), default=12_000, help="of the optimiser (default: %(default)s)")

    add = command("record", "run it unwatched in MuJoCo, and keep rollouts for a detector", _record)
    add("-o", "--output", type=Path, required=True, metavar="DIR", help="a new or empty folder")
    add("--episodes", type=_count(1), default=240, help="default: %(default)s")
    shipped = CONFIG / "kitchen/policy.npz"
    add("--policy", type=Path, default=shipped, metavar="FILE", help="default: the shipped one")


def _count(least: int) -> Callable[[str], int]:
    def count(text: str) -> int:
        if not least <= int(text) <= SEEDS:
            raise argparse.ArgumentTypeError(f"must be from {least} to {SEEDS}")
        return int(text)

    return count


def _counted(first: int, count: int, what: str) -> Iterable[int]:
    return tqdm(range(first, first + count), desc=what, leave=False, disable=None)


def _train(arguments: argparse.Namespace) -> int:
    check_destination(arguments.output)

    from safety_gate.skills.policy.small_fit import fit

    seed, count, steps = arguments.seed, arguments.demonstrations, arguments.steps
    shown = demonstrate(kitchen_bench(), _counted(2 * seed * SEEDS, count, "Demonstrating"))
    states = widened(shown, seed)
    policy = fit(TASKS, states, teach(states), steps, seed, _counted(0, steps, "Training"))
    policy.save(arguments.output)
    weights = sum(part.size for layer in policy.layers for part in layer)
    say(f"Wrote {arguments.output}: {weights:,} weights, from {len(shown):,} demonstrated steps.")
    return 0


def _rollout(policy: SmallPolicy, seed: int) -> Rollout:
    return kitchen_bench().play(policy, draw(seed)).rollout()


def _record(arguments: argparse.Namespace) -> int:
    policy, folder = SmallPolicy.load(arguments.policy), arguments.output

    try:
        folder.mkdir(parents=True, exist_ok=True)
        if any(folder.iterdir()):
            raise InputError("is not empty. Choose another folder.", str(folder))
    except OSError as error:
        raise InputError(f"cannot be used as a folder: {error.strerror}.", str(folder)) from None
    first = (2 * arguments.seed + 1) * SEEDS
    rollouts = on_all_cores(partial(_rollout, policy), range(first, first + arguments.episodes))
    for task, episodes in by_task(rollouts).items():
        save_rollouts(episodes, folder / f"{task.replace(' ', '_')}.npz")
        say(f"{task}: {sum(e.success for e in episodes)} of {len(episodes)} episodes succeeded")
    say(f"Wrote {folder}.")
    return 0
