"""The names of projects. Start at registry.py."""

from kb.base.lazy_modules import load_modules_on_use

load_modules_on_use(__name__)
