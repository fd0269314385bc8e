"""The knowledge repository on disk. Start at repository.py.

git/ is its Git side, local/ what stays on this machine, projects/ names projects, and outbound/ decides what may
leave. What happens after a crash is told in candidates/recovery.py.
"""

from kb.base.lazy_modules import load_modules_on_use

load_modules_on_use(__name__)
