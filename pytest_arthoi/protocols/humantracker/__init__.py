"""The rules of HumanTracker: as its code has them, and as its paper words them."""

NAMES = ("humantracker_v1", "sonic_v1")
