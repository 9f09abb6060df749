"""Readers of daily results, word lists, schedules and opener counts."""
