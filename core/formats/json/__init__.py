"""This package finds the JSON records in a file, and tells which format each one has."""
