from pbp.cli import main

main(prog_name="pbp")
