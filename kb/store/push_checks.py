"""Moved to kb/store/outbound/push_checks.py."""

import sys
from importlib import import_module

sys.modules[__name__] = import_module("kb.store.outbound.push_checks")
