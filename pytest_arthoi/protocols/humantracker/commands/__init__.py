"""The commands. `arthoi --help` imports them, so heavy imports go in functions."""
