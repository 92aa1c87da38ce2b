"""Where posts come from: saved files, pipes and live services."""
