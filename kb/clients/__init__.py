"""The agent clients that kb works with. Each has one folder here, and one line in `registry.py`.

| File in the folder | Defines                    | Says                                                   |
|--------------------|----------------------------|--------------------------------------------------------|
| `__init__.py`      | `CLIENT`, a `Client`       | its names, folders, hook events, payloads and replies  |
| `log.py`           | `READER`, a `Reader`       | where its logs are, and how they become runs           |
| `settings.py`      | `INSTALLER`, an `Installer`| what `kb connect` writes, and whether the hooks run    |
| `reviewer.py`      | `REVIEWER`, if it has one  | how it answers one request as a plain model            |

The hook loads only the `__init__.py` of the client that called it, so that file needs only the standard
library. `readers/`, `installers/` and `reviewers/` hold the other three base classes, and what clients share.
"""

from kb.base.lazy_modules import load_modules_on_use

load_modules_on_use(__name__)
