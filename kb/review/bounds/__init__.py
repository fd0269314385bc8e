"""The limits on a model's money, tokens and time. Every request goes through `conversation`."""

from kb.base.lazy_modules import load_modules_on_use

load_modules_on_use(__name__)
