"""One module for each source of `arthoi import`, with a function of the same name."""
