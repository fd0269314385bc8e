"""Moved to kb/store/local/connections.py."""

import sys
from importlib import import_module

sys.modules[__name__] = import_module("kb.store.local.connections")
