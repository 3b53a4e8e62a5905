"""The failure score of the present episode, against its band."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg

from safety_gate.dashboard.style import INK, WASH
from safety_gate.dashboard.widgets import Qt


class ScorePlot(pg.PlotWidget):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__(background="white", enableMenu=False)
        self._last: Any = None
        self.setFixedHeight(self.fontMetrics().height() * 11)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        plot = self.getPlotItem()
        plot.setMouseEnabled(False, False)
        plot.hideButtons()
        for side in ("left", "bottom"):
            plot.getAxis(side).setPen(INK["quiet"])
            plot.getAxis(side).setTextPen(INK["quiet"])
        legend = pg.LegendItem(colCount=3, labelTextColor=INK["plain"])
        legend.setParentItem(plot)
        plot.layout.addItem(legend, 4, 1)
        self.band = plot.plot(pen=None, fillLevel=0, brush=WASH["good"])
        self.curves = {}
        for field, name, ink, dashes in (
            ("score", "score", INK["active"], Qt.PenStyle.SolidLine),
            ("warning_threshold", "slow down", INK["warn"], Qt.PenStyle.DotLine),
            ("threshold", "stop", INK["bad"], Qt.PenStyle.DashLine),
        ):
            pen = pg.mkPen(ink, width=2, style=dashes)
            self.curves[field] = plot.plot(pen=pen, connect="finite", antialias=True)
            legend.addItem(self.curves[field], name)
        legend.setEnabled(False)  # A click on it would hide a curve.

    def draw(self, scores: Sequence[Any]) -> None:
        self.setVisible(bool(scores))
        if not scores or scores[-1] is self._last:
            return
        self._last = scores[-1]
        steps = np.array([score.step for score in scores])
        for field, curve in self.curves.items():
            values = np.array([getattr(score, field) for score in scores])
            known = np.isfinite(values)
            curve.setData(*((steps, np.where(known, values, np.nan)) if known.any() else ([], [])))
            if field == "threshold":
                self.band.setData(steps[known], values[known])
