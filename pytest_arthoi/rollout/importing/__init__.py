"""`arthoi import`: each source is a layout, applied once, whose rollouts go into one folder."""
