"""One module per command. `arthoi --help` imports them all, so heavy imports go in functions."""
