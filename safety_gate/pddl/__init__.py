"""PDDL text to a typed model."""
