"""Analyses of alternative voting rules: comparison, counterfactuals and design."""
