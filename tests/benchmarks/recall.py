"""How often the prompt hook gives the notes that a prompt needs, and how often it speaks when none is needed.

    python -m tests.benchmarks.recall ARCHIVE [--half tuning|held-aside] [--misses]

ARCHIVE is a .tar.gz of instruction files: see recall_notes.py. The labels in recall_prompts.txt are a model's.
A note counts as recalled only if its text, or part of it, is among the first five in the 2,000 bytes. A skill
counts when it is named, since the agent loads skills itself.
"""

import argparse
import random
import tempfile
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from kb import KnowledgeBase
from kb.hook.recall.context import for_prompt
from kb.index.refresh import consult
from kb.notes import front_matter, paths
from tests.benchmarks.recall_notes import sections_in


class Prompt(NamedTuple):
    project: str
    needs: list[set[int]]
    text: str


def prompts_in(half):
    """Every other prompt in the order of a checksum, among the relevant and among the irrelevant."""
    lines = Path(__file__).with_name("recall_prompts.txt").read_text("utf-8").splitlines()
    rows = [line.split(" | ", 2) for line in lines if line and not line.startswith("#")]
    prompts = [
        Prompt(project, [set(map(int, need.split("/"))) for need in needs.strip("-").split()], text)
        for project, needs, text in sorted(rows, key=lambda row: crc32(row[2].encode()))
    ]
    first = int(half == "held-aside")
    return [
        each for wanted in (True, False) for each in [p for p in prompts if bool(p.needs) == wanted][first::2]
    ]


def save(root, section):
    scope = f"example.com/{section.project}"
    name = paths.slug(section.description or section.body, ascii_only=True)
    if section.is_skill:
        path, keys = f"skills/{name}/SKILL.md", {"name": name, "metadata": {"scope": scope}}
    else:
        path, keys = paths.free_path("memory", scope, name, lambda path: (root / path).exists()), {}
    (root / path).parent.mkdir(parents=True, exist_ok=True)
    (root / path).write_text(front_matter.compose({"description": section.description, **keys}, section.body))
    return path


def given(root, saved, prompt):
    """The numbers of the notes that the hook gives, in order, and its whole text."""
    with KnowledgeBase(root, project=f"example.com/{prompt.project}") as knowledge:
        home, place = knowledge.repository.home, knowledge.place
    consult(home, lambda _: None)
    context = consult(home, lambda indexes: for_prompt(indexes, place, prompt.text), refreshed=False)
    assert len(context.text.encode()) <= 2000
    return [saved[note.path].number for note in context.notes][:5], context.text


def in_small_repository(root, sections, prompt, size):
    """With one note for each need, and others of the project drawn at random, up to `size` notes."""
    draw = random.Random(prompt.text)
    own = [section for section in sections if section.project == prompt.project]
    needed = [section for section in own if any(section.number == min(need) for need in prompt.needs)]
    others = [section for section in own if not any(section.number in need for need in prompt.needs)]
    chosen = needed + draw.sample(others, min(max(size - len(needed), 0), len(others)))
    saved = {save(root, section): section for section in chosen}
    result = given(root, saved, prompt)
    for path in saved:
        (root / path).unlink()
    return result


def report(title, prompts, results, show_misses):
    recalls, spoke, sizes = [], [], []
    for prompt, (numbers, text) in zip(prompts, results, strict=True):
        if prompt.needs:
            recalls.append(sum(not need.isdisjoint(numbers) for need in prompt.needs) / len(prompt.needs))
            sizes.append(len(numbers))
        else:
            spoke.append(bool(text))
        if show_misses and (recalls[-1] < 1 if prompt.needs else text):
            print(f"  {prompt.project}: needs {prompt.needs}, got {numbers}: {prompt.text}")
    print(
        f"{title}: recall@5 {sum(recalls) / len(recalls):.3f} on {len(recalls)} prompts, "
        f"{sum(sizes) / len(sizes):.1f} notes each; {sum(spoke)} of {len(spoke)} irrelevant prompts "
        f"got anything ({sum(spoke) / len(spoke):.1%})"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("archive", type=Path)
    parser.add_argument("--half", choices=["tuning", "held-aside"], default="tuning")
    parser.add_argument("--misses", action="store_true", help="list each prompt that went wrong")
    options = parser.parse_args()
    sections, prompts = list(sections_in(options.archive)), prompts_in(options.half)
    with tempfile.TemporaryDirectory() as folder:
        whole, small = Path(folder, "whole"), Path(folder, "small")
        for root in (whole, small):
            KnowledgeBase.init(root).close()
        saved = {save(whole, section): section for section in sections}
        results = [given(whole, saved, prompt) for prompt in prompts]
        report(f"{len(saved)} notes", prompts, results, options.misses)
        for size in (3, 1):
            results = [in_small_repository(small, sections, prompt, size) for prompt in prompts]
            report(f"repositories of {size}", prompts, results, options.misses)


if __name__ == "__main__":
    main()
