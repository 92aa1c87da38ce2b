"""Infers the attributes of a post and its author: location, device, language and the rest."""
