"""The `rawmsa` command: one module a subcommand."""
