from foldlock.cli import main

main(prog_name="foldlock")
