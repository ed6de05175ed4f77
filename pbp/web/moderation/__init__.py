"""Pages for the desk, moderating a post, ruling on a roll, and the safety tools."""
