"""The crowd model: a simulator of players, and its estimation from daily results."""
