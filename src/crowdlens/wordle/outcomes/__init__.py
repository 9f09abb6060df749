"""Models of the share of players who solve in one to six tries, or fail."""
