"""Moved to kb/store/git/history.py."""

import sys
from importlib import import_module

sys.modules[__name__] = import_module("kb.store.git.history")
