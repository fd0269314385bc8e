"""The pre-commit hook of 0.1.0 starts this module, and lets a commit through unchecked if it is missing."""

import sys

from kb.notes.staged import main

if __name__ == "__main__":
    sys.exit(main())
