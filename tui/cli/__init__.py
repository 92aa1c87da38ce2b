"""The command line: commands, options, configuration and text output."""
