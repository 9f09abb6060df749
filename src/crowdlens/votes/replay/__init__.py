"""Counterfactual replay of seasons under any rules, once for each posterior draw."""
