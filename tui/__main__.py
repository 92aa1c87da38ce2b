"""Lets `python -m trendtop.tui` run the command line."""

from trendtop.tui.cli.main import main

if __name__ == "__main__":
    main()
