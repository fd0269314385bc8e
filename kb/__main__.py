import gc
import os
import sys


def main() -> None:
    if sys.getfilesystemencoding() != "utf-8":
        # A note's name must be the same bytes in every locale, and only Python's start can set that.
        os.execv(sys.executable, [sys.executable, "-Xutf8", *sys.orig_argv[1:]])
    # Python's default looks for cycles every 700 objects, which is a tenth of the time that imports take.
    gc.set_threshold(50_000)
    arguments = sys.argv[1:]
    name = arguments[2:3] if arguments[:1] == ["-C"] else arguments[:1]
    if name == ["hook"] and not {"-h", "--help"} & set(arguments):
        _run_hook(arguments)
    if arguments[:1] == ["search"] and not any(word.startswith("-") for word in arguments):
        _try_search(arguments[1:])
    from kb.cli.main import cli

    try:
        cli(arguments, prog_name="kb")
    except SystemExit as end:
        # These have closed all that they opened, and need not wait for Python to take itself apart.
        if not end.code and name in (["accept"], ["learn"], ["reject"]):
            os._exit(0)
        raise
    finally:
        gc.freeze()  # Nothing is gained by collecting on the way out.


def _run_hook(arguments: list[str]) -> None:
    """Hooks run on every prompt, so they wait neither for click to load nor for Python to tidy its memory."""
    gc.disable()
    from kb.hook.entry import main

    main(arguments)
    os._exit(0)


def _try_search(words: list[str]) -> None:
    from kb.cli.quick_search import answered

    try:
        if answered(words):
            os._exit(0)
    except (BrokenPipeError, KeyboardInterrupt):
        os._exit(1)


if __name__ == "__main__":
    main()
