"""JSON records: how they are framed in a file, and which format each one has."""
