"""The commands, by domain. Each imports its models when it runs, which keeps --help fast."""
