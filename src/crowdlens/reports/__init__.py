"""Reports that put charts and sentences together."""
