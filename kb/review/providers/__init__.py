"""What a model's name means, what it costs, and how a request reaches it."""

from kb.base.lazy_modules import load_modules_on_use

load_modules_on_use(__name__)
