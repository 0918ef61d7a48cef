"""The entry point for pytest."""
