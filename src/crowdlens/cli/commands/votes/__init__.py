"""The ``crowdlens votes`` commands."""
