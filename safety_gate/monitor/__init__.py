"""Failure detection for learned policies."""
