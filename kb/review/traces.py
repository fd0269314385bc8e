"""Moved to kb/candidates/traces.py."""

import sys
from importlib import import_module

sys.modules[__name__] = import_module("kb.candidates.traces")
