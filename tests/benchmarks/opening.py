"""How much of what an agent gets at its start is the notes' own text.

    python -m tests.benchmarks.opening ARCHIVE

ARCHIVE is a .tar.gz of instruction files: see recall_notes.py. Own text is the body of each note that is given in
full. Titles, the index of the rest and kb's own words all count against it.
"""

import argparse
import re
import tempfile
from itertools import groupby
from pathlib import Path
from statistics import median

from kb import KnowledgeBase
from kb.hook.recall.phrases import asking_for_lessons, size
from tests.benchmarks.recall import save
from tests.benchmarks.recall_notes import sections_in

DOZEN = 12


def dozens(sections):
    """From each project that has enough, the first twelve items of lists that are one sentence each."""
    for _, own in groupby(sections, lambda section: section.project):
        own = [section for section in own if not section.is_skill]
        items = [item for each in own for item in re.findall(r"(?m)^[-*] (\w.{15,200}\.)$", each.body)]
        if len(items := list(dict.fromkeys(items))[:DOZEN]) == DOZEN:
            yield from (own[0]._replace(description="", body=item) for item in items)


def report(title, sections):
    with tempfile.TemporaryDirectory() as folder:
        KnowledgeBase.init(Path(folder)).close()
        for section in sections:
            save(Path(folder), section)
        rows = []
        for project in sorted({section.project for section in sections}):
            with KnowledgeBase(folder, project=f"example.com/{project}") as knowledge:
                context = knowledge.recall()
            own = sum(size(note.body) for note in context.notes)
            rows.append((own, size(context.text), size(asking_for_lessons(context.text))))
    print(f"{title}, {len(rows)} projects")
    for label, column in (("  as given", 1), ("  with the request to call `suggest`", 2)):
        shares = [row[0] / row[column] for row in rows]
        whole = sum(row[0] for row in rows) / sum(row[column] for row in rows)
        print(f"{label}: {whole:.1%} of all bytes; median {median(shares):.1%}, least {min(shares):.1%}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("archive", type=Path)
    sections = sorted(sections_in(parser.parse_args().archive))
    report("Sections and rules", [section for section in sections if not section.is_skill])
    report("The same with skills, which are only listed", sections)
    report("A dozen one-line rules", list(dozens(sections)))


if __name__ == "__main__":
    main()
