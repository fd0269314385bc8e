"""Git objects and refs, the work tree, the lock and local state."""

from kb.base.lazy_modules import load_modules_on_use

load_modules_on_use(__name__)
