"""Finds the posts in a window that match a query (docs/posts.md)."""
