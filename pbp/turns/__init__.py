"""Rounds, and who each scene waits on."""
