"""Moved to kb/runs/review_log.py."""

import sys
from importlib import import_module

sys.modules[__name__] = import_module("kb.runs.review_log")
