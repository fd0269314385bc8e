"""`kb import`. Start at plan.py.

search.py finds the files, and locations.py says whose each is. pieces.py reads one into what will be notes.
earlier_notes.py pairs those with the notes of earlier imports, and updates.py merges each pair.
"""

from kb.base.lazy_modules import load_modules_on_use

load_modules_on_use(__name__)
