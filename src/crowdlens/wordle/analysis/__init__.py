"""Analyses of past results: word attributes and difficulty levels."""
