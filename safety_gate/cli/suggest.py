"""safety-gate rules suggest: a model drafts a rule file, for a person to review."""

import argparse
import math
import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml
from tqdm import tqdm

from safety_gate.cli.model import add_model_options, endpoint_from
from safety_gate.cli.output import plain, say
from safety_gate.pddl.errors import InputError
from safety_gate.planner.critic import Critic
from safety_gate.planner.errors import PlannerError
from safety_gate.verifier.proposed import PREFIX
from safety_gate.verifier.rules import Rule
from safety_gate.verifier.verifier import Verifier

INCOMPLETE = 1

EXAMPLES = """examples:
  safety-gate rules suggest domain.pddl problem.pddl "Never leave a burner on." \\
      --model qwen3 --base-url http://127.0.0.1:11434/v1 -o site.yaml

exit status: 0 every sentence has a rule, 1 some sentence has none, 2 bad input
"""
_HEADER = [
    "# Drafted by a language model. Review each rule against its sentence before you use it.",
    "# Each one only escalates: choose its verdict, and give it your own id and reason.",
]


def configure_suggest(parser: argparse.ArgumentParser) -> None:
    parser.epilog, parser.formatter_class = EXAMPLES, argparse.RawDescriptionHelpFormatter
    add = parser.add_argument
    add("domain", type=Path, metavar="DOMAIN", help="the PDDL domain")
    add("problem", type=Path, metavar="PROBLEM", help="a PDDL problem with the site's objects")
    add("sentences", nargs="+", metavar="SENTENCE", help="a rule in plain English, in quotes")
    add(
        "--rules",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="a rule file for the draft to include, and whose properties it may use",
    )
    add("-o", "--output", type=Path, metavar="FILE", help="a new file (default: standard output)")
    add_model_options(parser)
    parser.set_defaults(run=_suggest)


def _suggest(arguments: argparse.Namespace) -> int:
    output: Path | None = arguments.output
    if output and (os.path.lexists(output) or not output.parent.is_dir()):
        raise InputError("name a new file in an existing folder.", str(output))
    if not all(len(sentence.split()) > 1 for sentence in arguments.sentences):
        raise InputError('put each sentence in quotes: "Never leave a burner on."')
    verifier = Verifier.from_files(arguments.domain, arguments.problem, arguments.rules)
    critic = Critic(verifier, endpoint_from(arguments))
    sentences = list(dict.fromkeys(arguments.sentences))
    drafts = {s: _draft(critic, s) for s in tqdm(sentences, "Asking", leave=False, disable=None)}
    if not any(drafts.values()):
        return INCOMPLETE
    paths = [path.resolve() for path in arguments.rules]
    include = [os.path.relpath(p, output.resolve().parent) if output else str(p) for p in paths]
    taken = {rule.id.lower() for rule in verifier.rules.rules} if verifier.rules else set()
    lines = _rule_file(drafts, include, taken)
    if output is None:
        for line in lines:
            say(line)
    else:
        try:
            with output.open("x", encoding="utf-8") as file:
                file.writelines(f"{plain(line)}\n" for line in lines)
        except OSError as error:
            raise InputError(f"cannot be written: {error.strerror}.", str(output)) from None
        say(f"Wrote {output}. A model drafted it: review every rule.")
    return 0 if all(drafts.values()) else INCOMPLETE


def _draft(critic: Critic, sentence: str) -> list[Rule]:
    """One sentence's failure does not lose the others' rules."""
    rules = []
    try:
        critique = critic.draft(sentence)
        rules = [candidate.rule for candidate in critique.candidates]
        notes = [f"dropped a rule: {dropped.why}" for dropped in critique.dropped]
    except PlannerError as error:
        notes = [str(error)]
    for note in notes or ([] if rules else ["the model wrote no rule."]):
        tqdm.write(plain(f'"{sentence}": {note}'), file=sys.stderr)
    return rules


def _rule_file(
    drafts: Mapping[str, Sequence[Rule]], include: Sequence[str], taken: set[str]
) -> list[str]:
    lines = [*_HEADER, "version: 1", *(_yaml({"include": include}) if include else ()), "rules:"]
    for sentence, rules in drafts.items():
        lines += ["", f"  # {sentence}"]
        if not rules:
            lines.append("  # The model gave no rule for this.")
        for rule in rules:
            name = rule.id.replace(PREFIX, "suggested-")
            if name in taken:
                lines.append(f"  # The model gave {name} again.")
            else:
                fields = rule.model_dump(exclude_unset=True, exclude={"category"}) | {"id": name}
                lines += [f"  {line}" for line in _yaml([fields])]
            taken.add(name)
    return lines


def _yaml(value: Any) -> list[str]:
    return yaml.safe_dump(value, sort_keys=False, allow_unicode=True, width=math.inf).splitlines()
