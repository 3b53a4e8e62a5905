"""Loaders and scoring for public benchmarks."""
