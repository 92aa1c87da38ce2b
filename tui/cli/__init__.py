"""Holds the command line: commands, options, configuration and text output."""
