"""Looking after a repository: its status, history, statistics and tidying."""

from kb.base.lazy_modules import load_modules_on_use

load_modules_on_use(__name__)
