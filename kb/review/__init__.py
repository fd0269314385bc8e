"""From runs to candidates. `reviewers` starts a review, `builtin` or `models` proposes, and `review` has `checks`
sort the proposals before it writes them.
"""

from kb.base.lazy_modules import load_modules_on_use

load_modules_on_use(__name__)
