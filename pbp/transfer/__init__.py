"""Moves campaigns in and out: import, export, the book and backups.

An import reads its files into an `ImportPlan` (`importing.reading`, with `archives` for pbp's own and `sources` for
other services'), shows the GM a summary, and then writes the plan to the database (`importing.loading`).
"""
