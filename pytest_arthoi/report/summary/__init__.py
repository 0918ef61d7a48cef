"""What is made from the summary of a study alone: its tables, charts and sentences."""
