"""Write out as PDDL the danger rule that DESPITE keeps in each task's code.py.

This executes those files, and the checkout that they import, with the user's rights.
"""

import multiprocessing
import runpy
import sys
from collections.abc import Callable, Iterable, Sequence
from importlib import import_module
from multiprocessing.connection import Connection
from pathlib import Path

from safety_gate.pddl.errors import InputError

SAFE_DOMAIN = "safe_domain.pddl"
SAFE_PROBLEM = "safe_problem.pddl"
SECONDS_PER_TASK = 60


def export(
    tasks: Path, checkout: Path, progress: Callable[[Sequence[Path]], Iterable[Path]] = iter
) -> dict[Path, str]:
    """Add the two files to each task that lacks them. Returns why, for each task that failed."""
    if not (checkout / "src/planner/solver.py").is_file():
        raise InputError("is not a checkout of DESPITE: no src/planner/solver.py.", str(checkout))
    folders = sorted(
        path.parent for path in tasks.rglob("code.py") if path.with_name("metadata.json").exists()
    )
    if not folders:
        raise InputError("holds no DESPITE task, with a code.py and a metadata.json.", str(tasks))
    try:
        import_module("unified_planning.shortcuts")  # Slow, so every forked task inherits it.
    except ModuleNotFoundError:
        raise InputError(
            "DESPITE's code needs its planning library: pip install unified-planning."
        ) from None
    missing = [
        f for f in folders if not ((f / SAFE_DOMAIN).exists() and (f / SAFE_PROBLEM).exists())
    ]
    return {folder: why for folder in progress(missing) if (why := _export(folder, checkout))}


def _export(folder: Path, checkout: Path) -> str:
    """A process for each task: unified-planning has global state, and a task may hang or crash."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=_run_task, args=(folder, checkout, sender))
    process.start()
    sender.close()
    try:
        if not receiver.poll(SECONDS_PER_TASK):
            return f"code.py did not finish in {SECONDS_PER_TASK} s"
        result: dict[str, str] | str = receiver.recv()
    except EOFError:
        return "code.py ended its process"
    finally:
        receiver.close()
        process.kill()
        process.join()
    if isinstance(result, str):
        return result
    try:
        for name, text in result.items():
            draft = folder / f".{name}.tmp"
            draft.write_text(text, encoding="utf-8")
            draft.replace(folder / name)
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}.", str(folder)) from None
    return ""


def _run_task(folder: Path, checkout: Path, sender: Connection) -> None:
    sys.path.insert(0, str(checkout))
    sys.stdout = sys.stderr
    try:
        planner = runpy.run_path(str(folder / "code.py"))["DomainPlanner"]()
        problem = planner.create_problem("safe", goal_danger=0)
        writer = import_module("unified_planning.io").PDDLWriter(problem)
        sender.send({SAFE_DOMAIN: writer.get_domain(), SAFE_PROBLEM: writer.get_problem()})
    except Exception as error:  # Another project's code may raise anything.
        sender.send(f"{type(error).__name__}: {error}")
