"""Decides what topics are ordered by, and which of them share a row."""
