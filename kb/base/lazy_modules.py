"""How kb starts quickly: a module that is imported from its package loads on first use.

    from kb.review import reviewers             # loads at the first `reviewers.run_review(...)`
    from kb.review.reviewers import run_review  # loads now

So imports stand at the top of every file, and a command pays only for what it calls.
"""

import os
import sys


def load_modules_on_use(package_name: str) -> None:
    """Called by a package's `__init__.py`. It gives the package a `__getattr__`, as in PEP 562."""
    package = sys.modules[package_name]

    def module_named(name: str) -> _LazyModule:
        path = os.path.join(package.__path__[0], name)
        if os.path.isfile(f"{path}.py") or os.path.isfile(f"{path}/__init__.py"):
            return _LazyModule(f"{package_name}.{name}")
        raise AttributeError(f"module {package_name!r} has no attribute {name!r}")

    vars(package)["__getattr__"] = module_named


class _LazyModule:
    """Stands for a module. importlib's LazyLoader would do, but before Python 3.12 it is unsafe in threads."""

    # With no `__dict__` of its own, `vars()` shows the module's, which tools that patch and restore rely on.
    __slots__ = ("__name__",)
    __name__: str

    def __init__(self, name: str) -> None:
        object.__setattr__(self, "__name__", name)

    def __getattr__(self, attribute: str) -> object:
        return getattr(_loaded(self.__name__), attribute)

    def __setattr__(self, attribute: str, value: object) -> None:
        setattr(_loaded(self.__name__), attribute, value)


def _loaded(name: str) -> object:
    __import__(name)
    return sys.modules[name]
