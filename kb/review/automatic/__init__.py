"""Reviews that start by themselves.

`horizon` tells new runs from history, `triggers` picks the runs that call for a review, `pace` says how soon
one may start, `schedule` runs it, and `auto_accept` takes what that setting allows.
"""

from kb.base.lazy_modules import load_modules_on_use

load_modules_on_use(__name__)
