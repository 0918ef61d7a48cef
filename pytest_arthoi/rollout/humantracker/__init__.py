"""HumanTracker's files (H5-H9), and how they become rollouts (H34)."""
