"""Moved to kb/store/local/chosen_model.py."""

import sys
from importlib import import_module

sys.modules[__name__] = import_module("kb.store.local.chosen_model")
