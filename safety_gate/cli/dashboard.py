"""`safety-gate dashboard`: the rqt plugin's widget in a window of its own."""

import os
from argparse import ArgumentParser, Namespace

from safety_gate.dashboard.options import add_options, find_key
from safety_gate.pddl.errors import InputError


def configure_dashboard(parser: ArgumentParser) -> None:
    parser.epilog = (
        "examples:\n"
        "  safety-gate dashboard\n"
        "  safety-gate dashboard --namespace left_arm --key alice.key\n"
        "  safety-gate dashboard --watch\n\n"
        "F12 stops the arm."
    )
    add_options(parser)
    parser.set_defaults(run=_run)


def _run(arguments: Namespace) -> int:
    if arguments.key and (problem := find_key(arguments)[1]):
        raise InputError(problem)
    # Qt would abort the process.
    if not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        raise InputError("there is no display. In a terminal, use `safety-gate status`.")
    try:
        from safety_gate.dashboard.application import show
    except ImportError as error:
        raise InputError(
            f"the dashboard cannot start: {error}\nIt needs ROS 2, pyqtgraph and Qt. Install"
            ' safety_gate with the extra "dashboard".'
        ) from None
    return show(arguments)
