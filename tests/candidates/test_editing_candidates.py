"""No edit loses a line of a note, and what is edited out stays out."""

import shlex
import sys

import pytest

from kb import Conflict, KbError, KnowledgeBase
from tests.helpers import HARBOR, commit_note, write

NOTE = f"memories/{HARBOR}/freeze.md"
HEAD = "---\norigin: learned\n---\n"
BY_HAND = "Hotfixes are exempt.\n"


@pytest.fixture
def update(repo, propose):
    commit_note(repo, NOTE, f"{HEAD}Deploys freeze on Fridays at noon.\n")
    return propose("Deploys freeze on Thursdays at noon.", action="update", path=NOTE)


@pytest.fixture
def editor(monkeypatch, tmp_path):
    """Makes `code` the editor. `file` is what it was asked to edit."""

    def use(code):
        start = "import sys\nfrom pathlib import Path\nfrom subprocess import run\nfile = Path(sys.argv[1])\n"
        monkeypatch.setenv(
            "GIT_EDITOR", shlex.join([sys.executable, str(write(tmp_path / "e.py", start + code))])
        )

    return use


def gain_line(repo, path=NOTE):
    commit_note(repo, path, (repo / path).read_text() + BY_HAND)


@pytest.mark.parametrize("carried_by", ["version", "draft", "nothing"])
def test_a_line_added_to_the_note_during_an_edit_is_kept(knowledge, repo, update, carried_by):
    text = knowledge.draft(update.id) if carried_by == "draft" else update.content
    gain_line(repo)
    version = update.version if carried_by == "version" else None
    knowledge.edit_candidate(update.id, text.replace("noon", "ten"), version=version)
    knowledge.accept(update.id)
    assert (repo / NOTE).read_text() == f"{HEAD}Deploys freeze on Thursdays at ten.\n{BY_HAND}"


def test_a_line_that_the_person_saw_can_be_edited_out_while_a_later_one_is_kept(knowledge, repo, update):
    gain_line(repo)
    draft = knowledge.draft(update.id)
    assert draft == update.content + BY_HAND
    commit_note(repo, NOTE, (repo / NOTE).read_text() + "Ask Dana.\n")
    edited = knowledge.edit_candidate(update.id, draft.replace(BY_HAND, ""))
    assert edited.content == f"{update.content}Ask Dana.\n"


def test_a_line_is_not_doubled_where_the_text_has_it_already(knowledge, repo, update):
    gain_line(repo)
    assert knowledge.edit_candidate(update.id, update.content + BY_HAND).content == update.content + BY_HAND


def test_an_edit_of_the_same_lines_is_refused_until_the_person_names_the_new_version(
    kb, knowledge, repo, update
):
    commit_note(repo, NOTE, f"{HEAD}Deploys freeze on Fridays at dusk.\n")
    refusal = kb("edit", update.id, "--file", "-", stdin=update.content, code=1).stderr
    now = knowledge.candidate(update.id)
    assert (now.status, now.edited) == ("obsolete", "")
    assert f"--version {now.version}" in refusal
    kb("edit", update.id, "--file", "-", "--version", now.version, stdin=update.content)
    assert knowledge.candidate(update.id).status == "awaiting_review"


def test_an_edit_does_not_bring_back_a_note_that_was_removed_meanwhile(knowledge, update):
    knowledge.remove(NOTE)
    with pytest.raises(Conflict, match="was removed after you began"):
        knowledge.edit_candidate(update.id, update.content, version=update.version)


def test_a_removal_does_not_take_a_line_that_was_added_during_its_edit(knowledge, repo, propose):
    commit_note(repo, NOTE, f"{HEAD}Deploys freeze on Fridays.\n")
    removal = propose("", said="Deploys no longer freeze on Fridays.", action="delete", path=NOTE)
    draft = knowledge.draft(removal.id)
    gain_line(repo)
    with pytest.raises(Conflict, match="changed after you began"):
        knowledge.edit_candidate(removal.id, draft)


@pytest.mark.parametrize("edited", ["candidate", "note"])
def test_kb_edit_merges_what_was_committed_while_the_editor_was_open(kb, repo, update, editor, edited):
    editor(
        f"open({str(repo / NOTE)!r}, 'a').write({BY_HAND!r})\n"
        f"run(['git', '-C', {str(repo)!r}, '-c', 'core.hooksPath=/dev/null', 'commit', '-qam', 'Mine'])\n"
        "file.write_text(file.read_text().replace('noon', 'ten'))"
    )
    if edited == "candidate":
        assert "merged in" in kb("edit", update.id).stdout
        kb("accept", update.id, "--yes")
    else:
        kb("edit", NOTE, "--yes")
    assert (repo / NOTE).read_text().endswith(f"at ten.\n{BY_HAND}")


def test_the_text_kept_from_a_refused_edit_holds_the_other_change_too(kb, repo, update, editor):
    editor(
        f"open({str(repo / NOTE)!r}, 'a').write({BY_HAND!r})\n"
        "file.write_text(file.read_text().replace('noon', 'ten'))"
    )
    kept = kb("edit", NOTE, "--yes", code=1).stderr.partition("--file ")[2].partition("`")[0]
    kb("commit", "--yes")
    kb("edit", NOTE, "--file", kept, "--yes")
    assert (repo / NOTE).read_text().endswith(f"at ten.\n{BY_HAND}")


@pytest.fixture
def merge(knowledge, repo):
    for name in ("a", "b"):
        commit_note(repo, f"memories/{name}.md", f"{HEAD}Run the tests with `make check` before each push.\n")
    (candidate,) = knowledge.tidy().candidates
    return knowledge.candidate(candidate.id)


@pytest.mark.parametrize("when", ["before", "during"])
def test_a_merge_takes_in_a_line_that_its_source_gained(knowledge, repo, merge, when):
    (source,) = merge.removes
    if when == "before":
        gain_line(repo, source)
    draft = knowledge.draft(merge.id)
    if when == "during":
        gain_line(repo, source)
    knowledge.accept(knowledge.edit_candidate(merge.id, draft).id)
    assert (repo / merge.path).read_text().count(BY_HAND) == 1
    assert not (repo / source).exists()


def test_a_merge_spares_a_source_that_changed_in_another_way(kb, repo, merge):
    (source,) = merge.removes
    commit_note(repo, source, (repo / source).read_text().replace("origin", "keywords: [ci]\norigin"))
    assert f"no longer removes {source}" in kb("edit", merge.id, "--file", "-", stdin=merge.content).stdout
    kb("accept", merge.id, "--yes")
    assert "keywords: [ci]" in (repo / source).read_text()


@pytest.mark.parametrize("how", ["menu", "text"])
def test_an_update_with_another_scope_is_a_new_note_and_the_old_one_stays(knowledge, repo, propose, how):
    before = f"{HEAD}Harbor ships from the quay branch.\n"
    commit_note(repo, NOTE, before)
    lesson = "Never deploy on Fridays."
    update = propose(f"Harbor ships from the quay branch.\n{lesson}", said=lesson, action="update", path=NOTE)
    if how == "menu":
        knowledge.rescope(update.id, "everywhere")
    else:
        knowledge.edit_candidate(update.id, f"---\nscope: everywhere\n---\n{lesson}\n")
    accepted = knowledge.accept(update.id)
    assert (accepted.action, accepted.path) == ("create", "memories/never-deploy-on-fridays.md")
    assert (repo / NOTE).read_text() == before
    with KnowledgeBase(project="github.com/acme/other") as elsewhere:
        given = elsewhere.recall("deploy quay").text
    assert lesson in given and "quay" not in given


def test_a_skill_with_another_scope_gets_a_folder_and_a_name_of_its_own(knowledge, repo, propose):
    path = "skills/tides/SKILL.md"
    head = f"---\nname: tides\ndescription: Tides\nmetadata:\n  origin: learned\n  scope: {HARBOR}\n---\n"
    commit_note(repo, path, f"{head}Fetch tides.\n")
    update = propose("Fetch tides.\nRound them.", kind="skill", action="update", path=path)
    moved = knowledge.rescope(update.id, "global")
    assert (moved.path, moved.note.problems) == ("skills/tides-2/SKILL.md", [])
    assert moved.note.body == "Fetch tides.\nRound them."


def test_a_scope_that_is_typed_into_the_text_must_mean_a_project(knowledge, update):
    with pytest.raises(KbError, match="harbor"):
        knowledge.edit_candidate(update.id, "---\nscope: harbr\n---\nDeploys freeze.\n")


@pytest.mark.parametrize("kind", ["memory", "profile", "semantic", "skill"])
@pytest.mark.parametrize("name", ["Hildegard Voss's", "Zoë Müller's", "山田太郎"])
def test_words_edited_out_of_the_body_are_nowhere_in_main(knowledge, git, propose, kind, name):
    last = name.split()[-1].removesuffix("'s")
    candidate = propose(
        f"Send {name} refunds through the finance queue.",
        kind=kind,
        description=f"Refunds for {name} account",
        term=f"{last} refund",
        keywords=("finance", last, f"{last}corp"),
    )
    edited = knowledge.edit_candidate(candidate.id, candidate.content.replace(f"Send {name}", "Send"))
    knowledge.accept(candidate.id)
    written = git("-c", "core.quotePath=false", "log", "-1", "-p", "--format=fuller", "main").lower()
    assert not [word for word in ("hildegard", "voss", "zo", "ller", "山田") if word in written]
    assert "refund" in edited.path
    assert (edited.note.keywords, edited.note.problems) == (("finance",), [])


def test_words_edited_out_of_the_description_leave_the_name_too(knowledge, propose):
    said = "For Voss, refunds go through finance."
    candidate = propose(
        "Refunds go through finance.", said=said, description="Voss refunds", keywords=("voss",)
    )
    edited = knowledge.edit_candidate(candidate.id, candidate.content.replace("Voss refunds", "Refund route"))
    assert edited.path.endswith("/refund-route.md")
    assert "voss" not in edited.content.lower()


def test_an_edit_keeps_the_name_and_the_keys_that_hold_none_of_its_removed_words(knowledge, propose):
    candidate = propose("Deploys freeze on Fridays at noon.", description="The freeze", keywords=("deploys",))
    text = candidate.content.replace("noon", "ten")
    edited = knowledge.edit_candidate(candidate.id, text)
    assert (edited.path, edited.content) == (candidate.path, text)


def test_an_update_for_everywhere_leaves_its_notes_guard_and_pin_behind(knowledge, repo, propose):
    keys = "pinned: true\nenforce: block\nguards:\n  - command: npm install"
    commit_note(repo, NOTE, f"---\n{keys}\n---\nUse pnpm.\n")
    lesson = "Never deploy on Fridays."
    update = propose(f"Use pnpm.\n{lesson}", said=lesson, action="update", path=NOTE)
    assert update.note.guards and update.note.pinned
    note = knowledge.rescope(update.id, "everywhere").note
    assert (note.body.strip(), note.guards, note.pinned, note.enforce) == (lesson, (), False, "remind")
