"""What runs when a session starts, on every prompt and at a turn's end. It loads only the standard library."""

from kb.base.lazy_modules import load_modules_on_use

load_modules_on_use(__name__)
