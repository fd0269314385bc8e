"""Moved to kb/store/projects/remotes.py."""

import sys
from importlib import import_module

sys.modules[__name__] = import_module("kb.store.projects.remotes")
