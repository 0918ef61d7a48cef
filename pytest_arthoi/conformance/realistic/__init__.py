"""Inputs like real ones: large, oddly named, of extreme magnitudes, and one after another."""
