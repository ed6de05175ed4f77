"""Pages for signing in, one's own account, and the server's admin."""
