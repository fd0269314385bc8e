"""What stays on this machine, in .git/kb: the database, the settings and a few plain files."""

from kb.base.lazy_modules import load_modules_on_use

load_modules_on_use(__name__)
