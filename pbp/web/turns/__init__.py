"""Pages for rounds and waits."""
