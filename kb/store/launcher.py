"""Moved to kb/base/launcher.py."""

import sys
from importlib import import_module

sys.modules[__name__] = import_module("kb.base.launcher")
