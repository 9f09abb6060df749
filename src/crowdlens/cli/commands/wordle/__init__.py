"""The ``crowdlens wordle`` commands."""
