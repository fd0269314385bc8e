"""The agent clients that kb works with. Each has one folder here, and one line in `registry.py`.

- `__init__.py` defines `CLIENT`, a `Client`: its names, folders, hook events, payloads and replies.
- `log.py` defines `READER`, a class of `Reader`: where its logs are, and how they become runs.
- `settings.py` defines `INSTALLER`, an `Installer`: what `kb connect` writes, and whether the hooks run.
- `reviewer.py`, if it can review, defines `REVIEWER`, a class of `ClientReviewer`: one request to its model.

The hook loads only the `__init__.py` of the client that called it, so that file needs only the standard
library. `readers/`, `installers/` and `reviewers/` hold the other three base classes, and what clients share.
"""

from kb.base.lazy_modules import load_modules_on_use

load_modules_on_use(__name__)
