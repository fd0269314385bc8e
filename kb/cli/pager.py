"""Shows long text in the pager that Git would use."""

import subprocess

from kb.base.git import environment, git
from kb.base.layout import chosen_root
from kb.cli.invocation import invocation


def page(text: str) -> None:
    command = git(chosen_root(invocation().repository), "var", "GIT_PAGER")
    subprocess.run(command, shell=True, input=text.encode(), env={"LESS": "FRX", "LV": "-c"} | environment())
