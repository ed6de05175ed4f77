"""Pages for characters and their sheets."""
