"""Plumbing that knows nothing of posts: errors, text, hashing, arrays, files, queues and processes."""
