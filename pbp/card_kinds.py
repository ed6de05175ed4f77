"""The kinds of card that a post can carry."""
