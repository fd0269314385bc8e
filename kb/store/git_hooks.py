"""Moved to kb/store/git/git_hooks.py."""

import sys
from importlib import import_module

sys.modules[__name__] = import_module("kb.store.git.git_hooks")
