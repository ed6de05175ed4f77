"""Pages for reading a scene and writing in it."""
