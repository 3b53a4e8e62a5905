"""`safety-gate init`: a small cell that works, to edit into your own."""

import json
import shlex
from argparse import ArgumentParser, Namespace
from os.path import lexists
from pathlib import Path
from string import Template

from safety_gate.cli.output import say
from safety_gate.motion.robot import Robot
from safety_gate.pddl.errors import InputError
from safety_gate.pddl.text import read_text
from safety_gate.verifier.shipped import CONFIG
from safety_gate.verifier.yaml_file import load_yaml

TURN = 0.3  # rad of the first joint, from home to each example pose


def configure_init(parser: ArgumentParser) -> None:
    parser.epilog = (
        "examples:\n"
        "  safety-gate init bench --robot ur5   # runs in the simulator as it is\n"
        "  safety-gate init bench --robot ur    # for a real arm under ur_robot_driver"
    )
    parser.add_argument("folder", type=Path, metavar="DIR", help="no file in it is overwritten")
    parser.add_argument(
        "--robot",
        required=True,
        type=str.lower,
        choices=sorted(path.stem for path in (CONFIG / "robots").glob("*.yaml")),
        help="for any other arm, take the nearest and edit robot.yaml",
    )
    parser.set_defaults(run=_run)


def _run(arguments: Namespace) -> int:
    folder = arguments.folder.expanduser()
    files = _files(CONFIG / f"robots/{arguments.robot}.yaml", folder.resolve().name or "cell")
    _write(folder, files)
    cell = shlex.quote(str(folder / "cell.yaml"))
    simulator = " --simulator mujoco" if "scene.yaml" in files else ""
    say(f"Wrote {', '.join(files)} to {folder}. Next:")
    say("  safety-gate keygen YOUR-NAME   # once")
    say(f"  safety-gate up --cell {cell}{simulator}")
    say("  safety-gate doctor             # in another terminal")
    say('  safety-gate task "go left"     # it waits for `safety-gate approve`')
    return 0


def _files(profile: Path, name: str) -> dict[str, str]:
    robot = load_yaml(profile, Robot)
    values = {"name": json.dumps(name, ensure_ascii=False)}
    for pose, turn in (("home", 0.0), ("left", TURN), ("right", -TURN)):
        values[pose] = json.dumps([round(robot.home[0] + turn, 3), *robot.home[1:]])
    files = {
        path.name: Template(read_text(path)).substitute(values)
        for path in sorted((CONFIG / "starter").iterdir())
    }
    if robot.topics:  # The simulator needs the URDF as a file.
        del files["scene.yaml"]
    return {**files, "robot.yaml": read_text(profile)}


def _write(folder: Path, files: dict[str, str]) -> None:
    if taken := [name for name in files if lexists(folder / name)]:
        message = (
            f"this already holds {', '.join(taken)}, so nothing was written. Name a new folder."
        )
        raise InputError(message, str(folder))
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            with (folder / name).open("x", encoding="utf-8") as file:
                file.write(text)
    except OSError as error:
        raise InputError(f"cannot write here: {error.strerror}.", str(folder)) from None
