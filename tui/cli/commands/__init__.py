"""Holds one module for each `trendtop` command; each exposes `command`."""
