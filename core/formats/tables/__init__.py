"""CSV and TSV files: their rows, the role of each column, and the post that a row gives."""
