#!/usr/bin/env python
"""The `motorlens` command, for a checkout."""

from reviewapp.cli import main

if __name__ == "__main__":
    main()
