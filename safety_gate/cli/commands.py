"""How every command and subcommand is listed in the help."""

from argparse import ArgumentParser, RawDescriptionHelpFormatter
from typing import Any


def add_command(commands: Any, name: str, summary: str, epilog: str = "") -> ArgumentParser:
    command: ArgumentParser = commands.add_parser(
        name,
        help=summary,
        description=f"{summary[0].upper()}{summary[1:]}.",
        epilog=epilog,
        formatter_class=RawDescriptionHelpFormatter,
    )
    return command
