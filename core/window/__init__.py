"""The sliding window of posts, which is the only state that is kept incrementally."""
