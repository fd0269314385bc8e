"""Stops a call that breaks a lesson, in three steps. Most calls end at the first or the second.

1. The client's shell looks for the script of `kb.index.guard_files`, which is there only while a note has a guard.
2. `first_look` compares the call with the guards that `preparation` wrote down for its folder.
3. `denials`, in the whole hook, asks the index whether the note still holds, and answers.
"""

from kb.base.lazy_modules import load_modules_on_use

load_modules_on_use(__name__)
