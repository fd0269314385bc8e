"""The Git side: objects, history, branches with their checkout, merges and hooks."""

from kb.base.lazy_modules import load_modules_on_use

load_modules_on_use(__name__)
