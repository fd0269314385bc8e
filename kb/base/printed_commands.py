"""Makes the commands in kb's own messages work as they are printed."""

import re
import shlex
from pathlib import Path

from kb.base.layout import chosen_root

# The answers that are typed to an agent, such as `kb yes`, are no shell commands.
_START = r"kb (?=[a-z])(?!(?:yes|no|later|everywhere)\b)"
# A command stands in backticks, or ends its line after a colon and with no full stop.
_COMMANDS = rf"(?<=`){_START}[^`\n]*(?=`)|(?<=: ){_START}.*[^.\n]$"


def aimed_at(root: Path, message: str) -> str:
    """Adds `-C` to each command, unless plain `kb` opens this repository. Not for a person's own text."""
    if "kb " not in message or root == chosen_root():
        return message
    start = f"kb -C {shlex.quote(str(root))} "
    return re.sub(
        _COMMANDS,
        lambda commands: re.sub(rf"(?<!\S){_START}", lambda _: start, commands[0]),
        message,
        flags=re.MULTILINE,
    )
