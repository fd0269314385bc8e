"""Chooses the notes that an agent is given, and writes them out."""

from kb.base.lazy_modules import load_modules_on_use

load_modules_on_use(__name__)
