"""This package holds the panes that the pages are made of."""
