"""The parts of the suites of `humantracker_v1` and `sonic_v1`."""
