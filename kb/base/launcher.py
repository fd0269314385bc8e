"""The command with which hooks and clients start kb."""

import os
import sys


def python_command(module: str = "kb", *arguments: str) -> list[str]:
    """It needs no PATH, and imports nothing from the working directory (-P) or a project's PYTHONPATH (-E)."""
    return [os.path.abspath(sys.executable), "-Xutf8", "-E", "-P", "-m", module, *arguments]
