"""The options of every command that asks a language model."""

import argparse
import os

from safety_gate.pddl.errors import InputError
from safety_gate.planner.endpoint import KEY_VARIABLE, RETRIES, TIMEOUT, Endpoint


def add_model_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group(
        "language model", f"Any OpenAI-compatible server. Its key, if any, is in {KEY_VARIABLE}."
    ).add_argument
    add(
        "--model",
        default=os.environ.get("SAFETY_GATE_MODEL", ""),
        metavar="NAME",
        help="the model's name on the server (default: $SAFETY_GATE_MODEL)",
    )
    add(
        "--base-url",
        default=os.environ.get("SAFETY_GATE_BASE_URL", ""),
        metavar="URL",
        help="such as http://127.0.0.1:11434/v1 (default: $SAFETY_GATE_BASE_URL)",
    )
    add(
        "--model-timeout",
        type=float,
        default=TIMEOUT,
        metavar="SECONDS",
        help="for each question, its retries included (default: %(default)g)",
    )
    add(
        "--model-retries",
        type=int,
        default=RETRIES,
        metavar="N",
        help="after a lost connection or a malformed reply (default: %(default)s)",
    )


def endpoint_from(arguments: argparse.Namespace) -> Endpoint:
    if not arguments.model:
        raise InputError(
            "this needs a language model. Pass --model and --base-url, or set SAFETY_GATE_MODEL"
            " and SAFETY_GATE_BASE_URL."
        )
    return Endpoint(
        arguments.model, arguments.base_url, arguments.model_timeout, arguments.model_retries
    )
