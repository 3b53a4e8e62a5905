"""A learned policy as a skill: its action chunks become trajectories that end at rest."""
