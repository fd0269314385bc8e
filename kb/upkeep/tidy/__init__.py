"""Proposes merging notes that say the same, and removing learned notes that no longer hold."""

from kb.base.lazy_modules import load_modules_on_use

load_modules_on_use(__name__)

AUTHOR = "kb tidy"
