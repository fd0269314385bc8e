"""Moved to kb/store/local/ended_sessions.py."""

import sys
from importlib import import_module

sys.modules[__name__] = import_module("kb.store.local.ended_sessions")
