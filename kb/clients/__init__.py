"""One folder for each agent client, and what those folders share."""

from kb.base.lazy_modules import load_modules_on_use

load_modules_on_use(__name__)
