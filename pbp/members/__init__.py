"""Joining and leaving a campaign, roles, and passing a character or a placeholder on."""
