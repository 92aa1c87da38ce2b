"""This package turns text and numbers into styled lines."""
