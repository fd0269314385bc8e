"""`kb web`: the review page, for one person on this machine."""

from kb.base.lazy_modules import load_modules_on_use

load_modules_on_use(__name__)
