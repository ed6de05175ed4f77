"""Writing a campaign out: the archives and the book."""
