"""Jobs that read saved input to its end: the final window, intervals, inspection and the cluster."""
