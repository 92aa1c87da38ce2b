"""The Textual console. It draws the frames that a session sends, and computes nothing."""
