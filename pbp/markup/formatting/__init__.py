"""Turning a filtered document into HTML, an excerpt or bare words."""
