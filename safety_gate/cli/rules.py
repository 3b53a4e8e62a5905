"""safety-gate rules: work on rule files."""

import argparse
from dataclasses import asdict
from typing import Any

from safety_gate.cli.commands import add_command
from safety_gate.cli.output import print_json, say
from safety_gate.cli.verify import say_findings
from safety_gate.verifier.examples import run_examples
from safety_gate.verifier.rules import load_rules, rule_file_schema

_TEST_EPILOG = """\
exit status: 0 all examples pass, 1 some fail, 2 bad input.

examples:
  safety-gate rules test rules.yaml
  safety-gate rules test rules.yaml --domain domain.pddl --strict --json"""


class _Command(argparse.ArgumentParser):
    """Imports `suggest`, and with it the model client, only when that is the command."""

    def parse_known_args(self, *args: Any, **kwargs: Any) -> Any:
        if self.prog.endswith(" suggest"):
            from safety_gate.cli.suggest import configure_suggest

            configure_suggest(self)
        return super().parse_known_args(*args, **kwargs)


def configure_rules(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "example:\n  safety-gate rules test rules.yaml"
    commands = parser.add_subparsers(required=True, metavar="COMMAND", parser_class=_Command)

    def add(name: str, summary: str, epilog: str = "") -> argparse.ArgumentParser:
        return add_command(commands, name, summary, epilog)

    test = add("test", "run the rules' examples", _TEST_EPILOG)
    test.add_argument("files", metavar="FILE", nargs="+", help="rule file")
    test.add_argument("--domain", metavar="FILE", help="PDDL domain, in place of the files' own")
    test.add_argument("--strict", action="store_true", help="fail if no example triggers a rule")
    test.add_argument("--json", action="store_true", help="print one JSON document")
    test.set_defaults(run=_test)

    add("suggest", "have a model draft rules from plain English")

    example = "example:\n  safety-gate rules schema > rules.schema.json"
    add("schema", "print the JSON Schema of rule files", example).set_defaults(run=_schema)


def _schema(arguments: argparse.Namespace) -> int:
    print_json(rule_file_schema())
    return 0


def _test(arguments: argparse.Namespace) -> int:
    pack = load_rules(arguments.files)
    trials = list(run_examples(pack, arguments.domain))
    failed = [trial for trial in trials if trial.problem]
    triggered = {finding.rule for trial in trials for finding in trial.verdict.findings}
    untriggered = [rule.id for rule in pack.rules if rule.id not in triggered]
    if arguments.json:
        failures = [
            {
                "rule": trial.rule,
                "example": trial.name,
                "file": trial.file,
                "line": trial.line,
                "problem": trial.problem,
                "findings": [asdict(finding) for finding in trial.verdict.findings],
            }
            for trial in failed
        ]
        totals = {"rules": len(pack.rules), "examples": len(trials)}
        print_json(totals | {"failed": failures, "untriggered": untriggered})
    else:
        for trial in failed:
            say(f"{trial.file}:{trial.line}: {trial.rule}, example {trial.name}: {trial.problem}")
            say_findings(trial.verdict.findings)
        for rule in untriggered:
            say(f"No example triggers {rule}.")
        say(
            f"{len(trials) - len(failed)} of {len(trials)} examples pass ({len(pack.rules)} rules)."
        )
    return 1 if failed or (arguments.strict and untriggered) else 0
