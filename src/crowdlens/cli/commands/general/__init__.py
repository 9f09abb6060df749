"""The top-level commands, which belong to neither domain."""
