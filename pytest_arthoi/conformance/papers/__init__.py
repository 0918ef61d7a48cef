"""Worked cases and laws of the thirteen published protocols."""
