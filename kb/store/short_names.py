"""Moved to kb/store/projects/short_names.py."""

import sys
from importlib import import_module

sys.modules[__name__] = import_module("kb.store.projects.short_names")
