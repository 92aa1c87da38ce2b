"""Holds the numbers, phrases and table rows that every output shares. None of them loads NumPy."""
