"""Reviews by a language model, within bounds on requests, tokens, time and money."""

from kb.base.lazy_modules import load_modules_on_use

load_modules_on_use(__name__)
