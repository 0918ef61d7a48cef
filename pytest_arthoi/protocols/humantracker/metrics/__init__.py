"""The metrics of both protocols, one in each module."""
