"""One module per source of `arthoi import`, each with a `register(app)`."""
