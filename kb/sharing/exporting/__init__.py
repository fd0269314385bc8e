"""`kb export`: the files through which agents without kb get a project's lessons."""

from kb.base.lazy_modules import load_modules_on_use

load_modules_on_use(__name__)
