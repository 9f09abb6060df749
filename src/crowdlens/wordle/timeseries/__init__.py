"""Univariate daily time-series models, used by both the outcome and the count models."""
