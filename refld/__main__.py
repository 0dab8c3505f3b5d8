"""`python -m refld` is the `refld` command."""

from refld.cli import main

main()
