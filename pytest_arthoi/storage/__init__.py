"""Reading and writing of files that every layer shares. It knows nothing of rollouts."""
