"""Joining and leaving a campaign, roles, and passing a character or an imported member on."""
