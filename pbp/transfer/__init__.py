"""Whole campaigns and ledgers as files."""
