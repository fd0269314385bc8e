"""`kb demo` plays the whole loop through the real hook."""

import tempfile

from kb import KnowledgeBase
from tests.helpers import write


def test_the_demo_stops_a_call_and_touches_nothing_of_the_persons(
    kb, home, tmp_path, monkeypatch, only_system_tools
):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    write(home / ".claude/CLAUDE.md", "Use `pnpm` instead of `npm`.\n")
    before = sorted(home.rglob("*"))
    shown = kb("demo").stdout
    for part in (
        "Scripted:",
        "would have stopped 1 of",
        "<kb-context>",
        "kb stopped this call",
        "goes through",
    ):
        assert part in shown
    assert sorted(home.rglob("*")) == before
    (folder,) = tmp_path.glob("kb-demo-*")
    with KnowledgeBase(folder) as knowledge:
        assert knowledge.stats().stopped == 1
