"""A campaign's notes and handouts."""
