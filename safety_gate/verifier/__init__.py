"""Rules, verdicts and repair."""
