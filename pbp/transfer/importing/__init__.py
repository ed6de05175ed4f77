"""Checking files, and loading them as a new campaign."""
