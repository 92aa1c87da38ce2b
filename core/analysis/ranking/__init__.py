"""What topics are ordered by, and which of them share a row."""
