"""The rollout file: its format, its readers and its writers."""
