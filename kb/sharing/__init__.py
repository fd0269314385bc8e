"""Past one machine: Git remotes, pull requests, teams, and other tools' files."""

from kb.base.lazy_modules import load_modules_on_use

load_modules_on_use(__name__)
