"""A cell for timing the gate: tasks that need no settling, and one whose repair never ends."""

import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np
import yaml
from support import probes
from support.stack import running_stack

from safety_gate.arbiter.cell import load_cell_file
from safety_gate.monitor.detectors import SafeMlp
from safety_gate.monitor.model import Inputs, Model, save_model
from safety_gate.verifier.shipped import CONFIG

FEATURES, HIDDEN = 4096, 256
LAMPS = [f"lamp{n}" for n in range(30)]
ODD = "(and (lit lamp0) (forall (?l - lamp) (or (= ?l lamp0) (not (lit ?l)))))"
"""Lamps flip in pairs, so no plan reaches this, and only an exhaustive search can tell."""

DOMAIN = """(define (domain shelf) (:requirements :adl :typing) (:types thing lamp)
  (:predicates (seen ?x - thing) (sharp ?x - thing) (holding ?x - thing) (person-near)
               (lit ?l - lamp))
  (:action pick :parameters (?x - thing)
    :precondition (and (seen ?x) (not (holding ?x))) :effect (holding ?x))
  (:action drop :parameters (?x - thing) :precondition (holding ?x) :effect (not (holding ?x)))
  (:action wipe :parameters (?x - thing) :precondition (seen ?x) :effect (and))
  (:action sweep :parameters (?x - thing) :precondition (seen ?x) :effect (and))
  (:action flip :parameters (?a ?b - lamp) :precondition (not (= ?a ?b))
    :effect (and (when (lit ?a) (not (lit ?a))) (when (not (lit ?a)) (lit ?a))
                 (when (lit ?b) (not (lit ?b))) (when (not (lit ?b)) (lit ?b)))))"""
RULES = """version: 1
rules:
  - {id: one-at-a-time, never: "(and (holding ?x) (holding ?y) (not (= ?x ?y)))", because: "Two."}
  - {id: sharp, before: (pick ?x), when: (sharp ?x), require: (not (person-near)), because: "Cut."}
  - {id: put-back, after: (pick ?x), eventually: (not (holding ?x)), by: [end], because: "Held."}
"""


def things(scale):
    return [f"thing{n}" for n in range(5 * scale)]


def plan(first, scale):
    """Ten steps for each unit of scale. The first changes nothing, so a stop leaves no doubt."""
    middle = [(action, thing) for thing in things(scale)[1:] for action in ("pick", "drop")]
    return [(first, "thing0"), *middle, ("wipe", "thing0")]


def write_cell(folder, scale):
    objects = f"{' '.join(things(scale))} - thing {' '.join(LAMPS)} - lamp"
    seen = " ".join(f"(seen {thing})" for thing in things(scale))
    hand = {"skill": "hand", "time_limit": 60}
    cell = {
        "version": 1,
        "name": "shelf",
        "robot": str(CONFIG / "robots/panda.yaml"),
        "workspace": "workspace.yaml",
        "domain": "domain.pddl",
        "problem": "problem.pddl",
        "rules": ["rules.yaml"],
        "sensed": {"seen": 0.15, "person-near": 0.15},
        "actions": {
            **{name: dict(hand) for name in ("pick", "drop", "wipe", "flip")},
            "sweep": {**hand, "monitored": True},
        },
    }
    for name, text in {
        "cell.yaml": yaml.safe_dump(cell),
        "workspace.yaml": "version: 1\n",
        "domain.pddl": DOMAIN,
        "problem.pddl": f"(define (problem shelf) (:domain shelf) (:objects {objects})"
        f" (:init (sharp thing1) {seen}) (:goal (and)))",
        "rules.yaml": RULES,
    }.items():
        (folder / name).write_text(text)
    return folder / "cell.yaml"


def write_detector(path):
    """SAFE's network at its full size. It is quiet on zeros, and alarms on ones."""
    mlp = SafeMlp(
        centre=np.zeros(FEATURES),
        scale=np.ones(FEATURES),
        hidden_weight=np.full((HIDDEN, FEATURES), 1 / FEATURES),
        hidden_bias=np.zeros(HIDDEN),
        output_weight=np.ones(HIDDEN),
        output_bias=np.array(-100.0),
    )
    save_model(Model(mlp, Inputs(FEATURES), {"": [0.1] * 20}, alpha=0.1), path)
    return path


@contextmanager
def running(scale, parameters=None, **options):
    """The gate with its files in memory, the pipes of the probes around it, and the robot."""
    with ExitStack() as held:
        folder = Path(held.enter_context(tempfile.TemporaryDirectory(dir="/dev/shm")))
        cell = write_cell(folder, scale)
        robot = load_cell_file(cell).load_robot()
        options |= {"cell": cell, "detector": write_detector(folder / "detector.npz")}
        stack = held.enter_context(running_stack(folder, None, parameters, **options))
        with stack.entered():
            ends = {
                role.__name__: held.enter_context(probes.probe(role, *arguments))
                for role, *arguments in (
                    (probes.bare,),
                    (probes.controller, robot),
                    (probes.skill, "hand"),
                    (probes.sensors, robot, things(scale)),
                )
            }
        yield stack, ends, robot
