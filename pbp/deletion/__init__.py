"""Deleting characters, scenes, campaigns and accounts."""
