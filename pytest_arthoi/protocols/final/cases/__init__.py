"""The worked cases of `final_metrics_v1`, one module for each group of clauses."""
