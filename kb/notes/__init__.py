"""The note format: reading a note, writing one, and the changes that a person makes to them."""

from kb.base.lazy_modules import load_modules_on_use

load_modules_on_use(__name__)
