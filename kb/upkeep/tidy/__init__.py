"""Proposes merging notes that say the same, and removing learned notes that no longer hold."""

AUTHOR = "kb tidy"

from kb.base.lazy_modules import load_modules_on_use

load_modules_on_use(__name__)
