"""Reads other services' exports into a `Chat`, of which `converter` makes a campaign."""
