"""Reviews that start by themselves.

`horizon` tells new runs from history, `triggers` picks the runs that call for a review, `reviewing` applies the
cooldown and runs it, and `accepting` takes what `auto_accept` allows.
"""

from kb.base.lazy_modules import load_modules_on_use

load_modules_on_use(__name__)
