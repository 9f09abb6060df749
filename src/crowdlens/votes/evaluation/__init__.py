"""Backtests, validation against published votes, and sensitivity to assumptions."""
