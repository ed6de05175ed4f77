"""A play-by-post server for tabletop role-playing."""
