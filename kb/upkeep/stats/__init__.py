"""Whether the lessons help. Everything is counted from local state and history, and no file is written."""

from kb.base.lazy_modules import load_modules_on_use

load_modules_on_use(__name__)
