"""The way of a post: prepare, throw, commit."""
