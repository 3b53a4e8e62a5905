"""Checks on trajectories and gripper commands."""
