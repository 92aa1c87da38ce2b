"""Numbers, phrases and table rows that every output shares. Importing these loads no NumPy."""
