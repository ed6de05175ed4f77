"""Runs the `pbp` command, as `python -m pbp`."""

from pbp.cli import main

main(prog_name="pbp")
