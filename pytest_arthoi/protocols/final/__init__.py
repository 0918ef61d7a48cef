"""`final_metrics_v1`."""

NAME = "final_metrics_v1"
NAMES = (NAME,)
