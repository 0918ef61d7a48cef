"""Checks on MuJoCo scenarios: expectations, goldens, physics drift, and the legacy table."""
