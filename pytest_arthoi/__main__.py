"""`python -m pytest_arthoi` is the `arthoi` command."""

from pytest_arthoi.cli import main

main()
