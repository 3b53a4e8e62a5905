"""Where the configuration that ships with the package is."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]

# Every install puts a copy of config/ inside the package; a checkout has it alongside.
CONFIG = _PACKAGE / "config" if (_PACKAGE / "config").is_dir() else _PACKAGE.parent / "config"
