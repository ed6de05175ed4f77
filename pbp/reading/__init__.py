"""Reads. Whatever shows the text of a post or a roll gets it through `filter.sift`."""
