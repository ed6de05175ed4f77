"""Campaigns, their scenes and chapters, and who is at the table."""
