"""The rollouts that SAFE's forks of OpenVLA and openpi write, converted to ours."""

import csv
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from safety_gate.monitor.archive import Array
from safety_gate.monitor.pickles import read_record
from safety_gate.monitor.rollouts import Rollout, save_rollouts
from safety_gate.monitor.signals import SIGNAL_NAMES, ActionSignals
from safety_gate.pddl.errors import InputError

_EPISODE = re.compile(r"task(\d+)--ep(\d+)--succ([01])\.(?:pkl|csv)")
_CALL = re.compile(r"step_\d+(?:--.*)?--task_(\d+)--ep_(\d+)--t_(\d+)--meta\.pkl")
_COLUMNS = [f"action/d{axis}" for axis in ("x", "y", "z", "roll", "pitch", "yaw", "gripper")]
_COMMANDED = ("action_norm", "action_jerk", "chunk_mse", "gripper_oscillation", "eef_speed_3d")
"""The signals that actions alone give, where no state of the robot was saved."""

Key = tuple[int, int]
"""A task's number and an episode's."""
Steps = tuple[Array, Array, tuple[str, ...]]
"""Features, signals and the signals' names."""


def import_safe(
    source: Path, target: Path, progress: Callable[[list[Key]], Iterable[Key]] = iter
) -> dict[str, list[bool]]:
    """Write a file for each task, or nothing at all. Gives each task's outcomes."""
    if not source.is_dir():
        raise InputError("is not a folder.", str(source))
    read: Callable[[Key, Path], Steps] = _openvla
    episodes = _episodes(source)
    if (source / "env_records").is_dir():
        episodes = _episodes(source / "env_records")
        read = partial(_openpi, _calls(source / "policy_records"))
    if not episodes:
        raise InputError(
            "holds neither files such as task0--ep0--succ1.pkl, nor env_records/ with such files.",
            str(source),
        )
    files = {task: target / f"task_{task}.npz" for task, _ in episodes}
    if taken := [path for path in files.values() if path.exists()]:
        raise InputError("exists already. Choose another folder.", str(taken[0]))
    outcomes: dict[str, list[bool]] = {}
    layouts = set()
    with _blaming(target):
        target.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".import", dir=target) as drafts:
            for task, keys in groupby(progress(sorted(episodes)), lambda key: key[0]):
                name, rollouts = files[task].stem, []
                for key in keys:
                    path = episodes[key]
                    with _blaming(path):
                        rollout = Rollout(name, path.stem.endswith("1"), *read(key, path))
                        layouts.add((rollout.features.shape[1], rollout.signal_names))
                        _check(rollout, alike=len(layouts) == 1)
                    rollouts.append(rollout)
                save_rollouts(rollouts, Path(drafts, files[task].name))
                outcomes[name] = [rollout.success for rollout in rollouts]
            for path in files.values():
                Path(drafts, path.name).replace(path)
    return outcomes


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    """Whatever is wrong with the values of a file is bad input."""
    try:
        yield
    except KeyError as error:
        raise InputError(f"has no {error}.", str(path)) from None
    except InputError as error:
        raise InputError(error.message, error.source or str(path)) from None
    except OSError as error:
        raise InputError(f"{error.strerror}.", error.filename or str(path)) from None
    except (ValueError, TypeError, IndexError, csv.Error) as error:
        raise InputError(f"is not as SAFE writes it: {error}.", str(path)) from None


def _check(rollout: Rollout, alike: bool) -> None:
    if not alike:
        raise InputError("has other features or signals than the episodes before it.")
    if len(rollout.features) != len(rollout):
        raise InputError(
            f"has {len(rollout.features)} steps of features, {len(rollout)} of actions."
        )
    if not (np.isfinite(rollout.features).all() and np.isfinite(rollout.signals).all()):
        raise InputError("holds NaN or infinity.")


def _episodes(folder: Path) -> dict[Key, Path]:
    found: dict[Key, Path] = {}
    for path in sorted(folder.glob("task*")):
        if match := _EPISODE.fullmatch(path.name):
            first = found.setdefault((int(match[1]), int(match[2])), path.with_suffix(".pkl"))
            if first.stem != path.stem:
                raise InputError(f"and {first.stem} are the same episode.", str(path))
    return found


def _calls(folder: Path) -> dict[Key, dict[int, Path]]:
    """Joined on the numbers in their names. The leading count restarts with the server."""
    calls: dict[Key, dict[int, Path]] = {}
    for path in sorted(folder.glob("step_*")):
        if match := _CALL.fullmatch(path.name):
            task, episode, time = map(int, match.groups())
            if (first := calls.setdefault((task, episode), {}).setdefault(time, path)) != path:
                raise InputError(f"and {first.name} are the same call, from two runs.", str(path))
    return calls


def _episode_record(path: Path) -> dict[str, Any]:
    record = read_record(path)
    if bool(np.asarray(record["episode_success"])) != path.stem.endswith("1"):
        raise InputError("has an episode_success that contradicts its name.")
    return record


def _openvla(_: Key, path: Path) -> Steps:
    """The features are the last of the action's tokens. Only the CSV is always written."""
    table = path.with_suffix(".csv")
    with _blaming(table):
        rows = csv.DictReader(table.read_text(encoding="utf-8-sig").splitlines())
        actions = np.array([[row[name] for name in _COLUMNS] for row in rows], float)
        signals = _signals(list(actions[:, None]), 1, [])
    if not path.exists():
        return np.empty((len(actions), 0), np.float32), *signals
    hidden = np.asarray(_episode_record(path)["hidden_states"], np.float32)
    if hidden.ndim != 3:
        raise InputError(f"has hidden_states of the shape {hidden.shape}; expected steps × 7 × D.")
    return hidden[:, -1].copy(), *signals


def _openpi(calls: dict[Key, dict[int, Path]], key: Key, path: Path) -> Steps:
    """The features are the mean over flow steps and the horizon, or over tokens."""
    episode, files = _episode_record(path), calls.get(key, {})
    if len(files) != episode["model_infer_times"]:
        raise InputError(
            f"made {episode['model_infer_times']} calls, but policy_records/ has {len(files)}."
        )
    features, chunks, states = [], [], []
    for _, file in sorted(files.items()):
        with _blaming(file):
            call = read_record(file)
            # π0-FAST drops its features when it samples several chunks.
            hidden = np.asarray(call.get("pre_velocity", call.get("pre_logits", [[]])), np.float32)
            features.append(hidden.mean(axis=tuple(range(hidden.ndim - 1))))
            actions = np.asarray(call["actions"], float)
            chunks.append(actions[0] if actions.ndim == 3 else actions)
            states.append(np.asarray(call.get("observation/state", ()), float))
    measured = all(state.shape == (8,) for state in states)
    return np.stack(features), *_signals(chunks, episode["replan_steps"], states * measured)


def _signals(
    chunks: Sequence[Array], executed: int, states: Sequence[Array]
) -> tuple[Array, tuple[str, ...]]:
    """A state is the tool's position and rotation, then two fingers. Actions are tool steps."""
    follow, rows, tool = ActionSignals(), [], np.zeros(3)
    names = SIGNAL_NAMES if states else _COMMANDED
    for step, chunk in enumerate(chunks):
        if states:
            signals = follow.step(
                chunk, executed, states[step][:3], states[step][6] - states[step][7]
            )
        else:
            signals = follow.step(chunk, executed, tool, chunk[0, -1])
            tool = tool + chunk[:executed, :3].sum(axis=0)
        rows.append([signals[name] for name in names])
    return np.array(rows, np.float32), names
