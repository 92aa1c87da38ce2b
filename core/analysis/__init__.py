"""Functions of the window: candidate topics, their ranking, communities and authorities."""
