"""`python -m mind_tui` is `mind`."""

from mind_tui.cli.app import main

if __name__ == "__main__":
    main()
