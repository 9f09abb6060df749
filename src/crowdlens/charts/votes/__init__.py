"""Charts of fan votes."""
