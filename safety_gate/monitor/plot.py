"""Each task's scores as a picture. The only module that needs matplotlib."""

import io
import math
from collections.abc import Mapping
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from safety_gate.monitor import conformal
from safety_gate.monitor.metrics import Scored
from safety_gate.pddl.errors import InputError

MOST_TASKS = 36
_SUCCESS, _FAILURE = "tab:blue", "tab:orange"


def plot_scores(tasks: Mapping[str, Scored], path: Path) -> None:
    shown = list(tasks.items())[:MOST_TASKS]
    columns = math.ceil(math.sqrt(len(shown)))
    rows = math.ceil(len(shown) / columns)
    figure = Figure(figsize=(max(3.2 * columns, 7), 2.4 * rows + 0.8), layout="constrained")
    for number, (name, task) in enumerate(shown, 1):
        axes = figure.add_subplot(rows, columns, number)
        axes.set_title(name[:40], fontsize=10, parse_math=False)
        for curve, length, ok in zip(task.curves, task.lengths, task.success, strict=True):
            colour = _SUCCESS if ok else _FAILURE
            axes.plot(range(1, length + 1), curve[:length], colour, alpha=0.6, linewidth=0.8)
        alpha, peaks = task.model.alpha, task.curves[task.success].max(axis=1).tolist()
        axes.axhline(conformal.threshold(task.model.pooled, alpha), color="k", linestyle=":")
        if len(peaks) >= conformal.successes_needed(alpha):
            axes.axhline(conformal.threshold(peaks, alpha), color="k")
    figure.supxlabel(f"Step ({len(shown)} of {len(tasks)} tasks)")
    figure.supylabel("Score")
    lines = {
        "success": Line2D([], [], color=_SUCCESS),
        "failure": Line2D([], [], color=_FAILURE),
        "threshold of this task": Line2D([], [], color="k"),
        "threshold for all tasks": Line2D([], [], color="k", linestyle=":"),
    }
    figure.legend(list(lines.values()), list(lines), loc="outside upper center", ncols=4)
    picture = io.BytesIO()
    figure.savefig(picture, format=path.suffix[1:].lower())
    try:
        path.write_bytes(picture.getvalue())
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}.", str(path)) from None
