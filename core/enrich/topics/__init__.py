"""Finds the topics of a text: tags, names, links, tracked phrases and bursting words."""
