"""Motions that carry out a plan's actions."""
