"""One tokeniser, one sentence splitter and one comparison. Standard library only, because hooks load it."""

from kb.base.lazy_modules import load_modules_on_use

load_modules_on_use(__name__)
