"""Forecasts for words and for the daily count, with explanations and rankings."""
