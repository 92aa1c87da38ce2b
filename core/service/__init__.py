"""A running analysis: a source, an engine, and the messages that steer them."""
