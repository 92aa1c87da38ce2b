"""This package reads CSV and TSV files: their rows, each column's role, and each row's post."""
