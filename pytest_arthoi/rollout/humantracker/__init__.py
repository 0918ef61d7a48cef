"""Read HumanTracker's files, and turn them into rollouts."""
