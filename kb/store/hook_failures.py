"""Moved to kb/store/local/hook_failures.py."""

import sys
from importlib import import_module

sys.modules[__name__] = import_module("kb.store.local.hook_failures")
