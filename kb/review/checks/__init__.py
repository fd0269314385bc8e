"""What stands between a proposal and a candidate: `shortlist` takes each proposal through `admission`."""

from kb.base.lazy_modules import load_modules_on_use

load_modules_on_use(__name__)
