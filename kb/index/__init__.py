"""The search index: written from the work tree, and read by search and recall."""

from kb.base.lazy_modules import load_modules_on_use

load_modules_on_use(__name__)
