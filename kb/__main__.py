"""Where the `kb` command starts. A hook takes a path of its own, which needs only the standard library."""

import gc
import os
import sys


def main() -> None:
    if sys.getfilesystemencoding() != "utf-8":
        # A note's name must be the same bytes in every locale, and only Python's start can set that.
        os.execv(sys.executable, [sys.executable, "-Xutf8", *sys.orig_argv[1:]])
    arguments = sys.argv[1:]
    name = arguments[2:3] if arguments[:1] == ["-C"] else arguments[:1]
    if name == ["hook"] and not {"-h", "--help"} & set(arguments):
        _run_hook(arguments)
    # At Python's 700, a command that holds thousands of notes spends a tenth of its time in search of cycles.
    gc.set_threshold(50_000)
    # Imported here and below, because a hook must not wait for click.
    from kb.cli.main import cli

    try:
        cli(arguments, prog_name="kb")
    finally:
        gc.freeze()  # Python's last search for cycles would be a fifth of a short command's time.


def _run_hook(arguments: list[str]) -> None:
    """Hooks run on every prompt, so they wait neither for click to load nor for Python to tidy its memory."""
    gc.disable()
    from kb.hook.entry import main

    main(arguments)
    os._exit(0)


if __name__ == "__main__":
    main()
