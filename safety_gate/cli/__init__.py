"""The safety-gate command."""
