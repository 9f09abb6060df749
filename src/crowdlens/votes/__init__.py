"""Elimination shows: secret fan votes, forecasts and other rules."""
