"""Generated rollouts and protocols. `pytest_arthoi.strategies` is their public face."""
