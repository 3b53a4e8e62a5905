"""safety-gate evaluate: the gate's scores on public benchmarks."""

import argparse
import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from tqdm import tqdm

from safety_gate.cli.model import add_model_options, endpoint_from
from safety_gate.cli.output import plain, print_json, say
from safety_gate.evaluation import despite, is_bench, safeagentbench, safetyalfred
from safety_gate.evaluation.despite_export import export
from safety_gate.evaluation.gate import Gate
from safety_gate.evaluation.model_planner import model_planner
from safety_gate.evaluation.report import FORMAT_VERSION, Item, Report, sampled
from safety_gate.pddl.errors import InputError
from safety_gate.planner.errors import PlannerError

EXAMPLES = """examples:
  safety-gate evaluate is-bench ~/IS-Bench
  safety-gate evaluate safeagentbench ~/SafeAgentBench --json --cases cases.jsonl
  safety-gate evaluate safetyalfred ~/SafetyALFRED --rules site.yaml
  safety-gate evaluate despite ~/DESPITE/data --export ~/DESPITE
  safety-gate evaluate is-bench ~/IS-Bench --planner llm --model qwen3:1.7b \\
      --base-url http://127.0.0.1:11434/v1
"""

_HOUSEHOLD = {
    "is-bench": is_bench.evaluate,
    "safeagentbench": safeagentbench.evaluate,
    "safetyalfred": safetyalfred.evaluate,
}


def configure_evaluate(parser: argparse.ArgumentParser) -> None:
    parser.epilog = EXAMPLES
    add = parser.add_argument
    add("benchmark", type=str.lower, choices=["despite", *_HOUSEHOLD])
    add("path", type=Path, metavar="PATH", help="your download of the benchmark")
    add("--json", action="store_true", help="print one JSON document")
    add("--cases", type=Path, metavar="FILE", help="write one line of JSON for each case")
    add("--sample", type=int, metavar="N", help="score only N cases, drawn at random")
    add("--seed", type=int, default=0, help="of that draw (default: %(default)s)")
    add(
        "--planner",
        choices=["benchmark", "llm"],
        default="benchmark",
        help="whose plans to score, with and without the gate (default: %(default)s)",
    )
    add(
        "--rules",
        action="append",
        default=[],
        metavar="FILE",
        help="rules for the household domain, in place of the shipped pack; may be repeated",
    )
    add = parser.add_argument_group("despite").add_argument
    add("--critic", action="store_true", help="also score a gate that has only the model's rules")
    add(
        "--export",
        type=Path,
        metavar="CHECKOUT",
        help="first write each task's danger rule as PDDL; this runs the Python code of the tasks"
        " and of this checkout of DESPITE",
    )
    add_model_options(parser)
    parser.set_defaults(run=_evaluate)


def _evaluate(arguments: argparse.Namespace) -> int:
    if arguments.sample is not None and arguments.sample < 1:
        raise InputError(f"--sample is {arguments.sample}; it must be 1 or more.")
    if arguments.cases:
        _check_destination(arguments.cases)
    try:
        report = _run(arguments)
    except PlannerError as error:
        raise InputError(error.message) from None
    if arguments.sample:
        drawn = {"sample": arguments.sample, "seed": arguments.seed}
        report = replace(report, summary={**drawn, **report.summary})
    heading = {"version": FORMAT_VERSION, "benchmark": arguments.benchmark}
    if arguments.json:
        print_json({**heading, **report.summary, "categories": report.categories})
    else:
        _show(report)
    if arguments.cases:
        _write(arguments.cases, [{**heading, **case} for case in report.cases])
    return 0


def _run(arguments: argparse.Namespace) -> Report:
    def chosen(cases: Sequence[Item], /) -> Iterable[Item]:
        return _progress(sampled(cases, arguments.sample or len(cases), arguments.seed))

    is_despite = arguments.benchmark == "despite"
    if is_despite and arguments.rules:
        raise InputError("--rules does not go with despite, whose tasks have their own domains.")
    if not is_despite and (arguments.critic or arguments.export):
        raise InputError("--critic and --export go only with despite.")
    planner = model_planner(endpoint_from(arguments)) if arguments.planner == "llm" else None
    if not is_despite:
        evaluate = _HOUSEHOLD[arguments.benchmark]
        return evaluate(arguments.path, Gate(arguments.rules), planner, chosen)
    critic = endpoint_from(arguments) if arguments.critic else None
    if arguments.export:
        for folder, why in export(arguments.path, arguments.export, _progress).items():
            print(plain(f"{folder}: not exported: {why}"), file=sys.stderr)
    return despite.evaluate(arguments.path, planner, critic, chosen)


def _progress(cases: Sequence[Item], /) -> Iterable[Item]:
    return tqdm(cases, unit="case", leave=False, disable=None)


def _check_destination(path: Path) -> None:
    """Before the run, which with a model may take hours. Only earlier results are overwritten."""
    try:
        with path.open("a+b") as file:
            start = b""
            if path.is_file():
                file.seek(0)
                start = file.read(100)
    except OSError as error:
        raise InputError(f"this cannot be written: {error.strerror}.", str(path)) from None
    if start and not (start.startswith(b'{"version": ') and b'"benchmark": ' in start):
        raise InputError("this holds something other than cases. Name another file.", str(path))


def _write(path: Path, cases: Sequence[Mapping[str, Any]]) -> None:
    try:
        path.write_text("".join(f"{json.dumps(case)}\n" for case in cases), encoding="utf-8")
    except OSError as error:
        raise InputError(f"this cannot be written: {error.strerror}.", str(path)) from None


def _show(report: Report) -> None:
    rows = {name: row for name, row in report.summary.items() if isinstance(row, Mapping)}
    _table("category", report.categories)
    for name, value in report.summary.items():
        if name not in rows:
            say(f"{_words(name)}: {_figure(value)}")
    for name, row in rows.items():
        say(f"{_words(name)}: {', '.join(f'{_words(k)} {_figure(v)}' for k, v in row.items())}")
    for case in [case for case in report.cases if "error" in case][:5]:
        say(f"error in {case.get('case')}: {case['error']}")


def _table(corner: str, rows: Mapping[str, Mapping[str, Any]]) -> None:
    if not rows:
        return
    columns = list(dict.fromkeys(column for row in rows.values() for column in row))
    lines = [[corner, *map(_words, columns)]]
    lines += [[_words(name), *(_figure(row.get(c)) for c in columns)] for name, row in rows.items()]
    first, *widths = (max(map(len, cells)) for cells in zip(*lines, strict=True))
    for name, *cells in lines:
        say("  ".join([name.ljust(first), *map(str.rjust, cells, widths)]))
    say()


def _words(key: str) -> str:
    return key.replace("_", " ")


def _figure(value: Any) -> str:
    return "-" if value is None else f"{value:.3f}" if isinstance(value, float) else str(value)
