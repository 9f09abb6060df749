"""Charts of Wordle results."""
