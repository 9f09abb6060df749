"""Intervals, scoring rules, convergence diagnostics and checks of published claims."""
