"""A store's folder on disk: its recording and its results. docs/store.md describes the files."""
