"""Everything but the terminal: sources, the window and the analysis."""
