"""The state machine that is the only way to the motors, and its audit log."""
