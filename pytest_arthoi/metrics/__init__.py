"""One named metric per module. Pure: arrays and settings in, figures and signals out."""
