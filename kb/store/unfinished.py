"""Moved to kb/store/local/unfinished.py."""

import sys
from importlib import import_module

sys.modules[__name__] = import_module("kb.store.local.unfinished")
