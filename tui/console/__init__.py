"""The console draws the frames that a session sends, with Textual, and computes nothing."""
