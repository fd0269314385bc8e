"""The reviewer that is a model. `reviewer` sorts the due runs into `batches`, writes a `brief` of each, asks in one
of two `modes`, and turns `lesson_answers` into proposals. `access` says which model may read which run.
"""

from kb.base.lazy_modules import load_modules_on_use

load_modules_on_use(__name__)
