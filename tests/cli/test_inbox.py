import signal
import termios
import time
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
from rich.cells import cell_len

from tests.cli.terminal import Terminal
from tests.helpers import HARBOR, commit_note, run_kb, write

DEMO_LOG = Path(__file__).parents[2] / "templates/demo/session.jsonl"
SECONDS_TO_SEE = 0.35
LESSONS = ["Deploys freeze on Fridays.", "Amounts are stored in cents.", "Use pnpm to install packages."]
NOTE = f"memories/{HARBOR}/freeze.md"


@pytest.fixture
def inbox(repo):
    with ExitStack() as stack:

        def start(**options):
            terminal = stack.enter_context(closing(Terminal("inbox", **options)))
            terminal.shows("q quit")
            return terminal

        yield start


@pytest.fixture
def queue(propose, knowledge):
    for lesson in LESSONS:
        propose(lesson)
    return knowledge.candidates()


@pytest.fixture
def update(repo, propose):
    commit_note(repo, NOTE, "---\norigin: learned\n---\nDeploys freeze on Fridays at noon.\n")
    return propose("Deploys freeze on Thursdays at noon.", action="update", path=NOTE)


def statuses(knowledge, candidates):
    return [knowledge.candidate(candidate.id).status for candidate in candidates]


def read_then_send(terminal, keys):
    time.sleep(SECONDS_TO_SEE + 0.1)
    terminal.send(keys)


def editor(home, script):
    return f"sh {write(home / 'editor.sh', script)}"


def test_a_candidate_comes_with_its_reason_evidence_project_and_diff(inbox, propose):
    candidate = propose(LESSONS[0], said=f"Hold on. {LESSONS[0]}", run="r42")
    screen = inbox().screen
    for part in ("1 of 1", candidate.id, "You said so.", f"│ “Hold on. {LESSONS[0]}”", "run r42", HARBOR):
        assert part in screen
    assert f"+ {LESSONS[0]}" in screen


def test_keys_accept_reject_and_skip(inbox, queue, knowledge, git):
    terminal = inbox()
    terminal.send("a")
    terminal.shows("2 of 3")
    read_then_send(terminal, "r")
    terminal.shows("It will not stay true")
    terminal.send("2")
    terminal.shows("3 of 3")
    terminal.send("s")
    assert terminal.finished() == 0
    assert "1 accepted, 1 rejected; 1 candidate left." in terminal.screen
    assert statuses(knowledge, queue) == ["accepted", "rejected", "awaiting_review"]
    assert knowledge.candidate(queue[1].id).reason == "not_durable"
    assert f"Candidate: {queue[0].id}" in git("log", "-1", "main")


def test_back_returns_to_a_skipped_candidate_past_a_decided_one(inbox, queue):
    terminal = inbox()
    terminal.send("\x1b[C")
    terminal.shows("2 of 3")
    read_then_send(terminal, "r7")
    terminal.shows("3 of 3")
    terminal.send("b")
    assert queue[0].id in terminal.shows("1 of 3")


def test_escape_cancels_a_rejection(inbox, queue, knowledge):
    terminal = inbox()
    terminal.send("r")
    terminal.shows("Why reject it?")
    terminal.send("\x1b")
    terminal.shows("a accept")
    assert len(knowledge.candidates()) == 3


def test_a_purge_asks_first(inbox, queue, knowledge):
    terminal = inbox()
    terminal.send("r6")
    screen = terminal.shows("cannot be undone")
    assert all(line[:40] in screen for line in knowledge.purge_preview(queue[0].id))
    assert knowledge.candidate(queue[0].id).is_undecided
    terminal.send("y")
    terminal.shows("2 of 3")
    terminal.send("q")
    assert terminal.finished() == 0
    assert "Verified: no copy is left" in terminal.screen
    assert knowledge.candidate(queue[0].id).content == ""


def test_keys_typed_before_the_first_screen_accept_nothing(inbox, queue, knowledge):
    terminal = inbox(typed_ahead="a")
    terminal.send("s")
    terminal.shows("2 of 3")
    assert len(knowledge.candidates()) == 3


@pytest.mark.parametrize("pasted", ["\x1b[200~a\x1b[201~", "a banana\n", "aaaa"])
def test_pasted_text_accepts_nothing(inbox, queue, knowledge, pasted):
    terminal = inbox()
    terminal.send(pasted)
    assert "1 of 3" in terminal.shows("Pasted text is ignored")
    assert len(knowledge.candidates()) == 3


@pytest.mark.parametrize(("keys", "first"), [("aa", "accepted"), ("sa", "awaiting_review")])
def test_a_key_typed_ahead_does_not_reach_the_next_candidate(inbox, queue, knowledge, keys, first):
    terminal = inbox()
    terminal.send(keys)
    terminal.shows("2 of 3")
    terminal.send("s")
    terminal.shows("3 of 3")
    assert statuses(knowledge, queue) == [first, "awaiting_review", "awaiting_review"]


def test_a_key_that_is_held_down_accepts_only_one(inbox, queue, knowledge):
    terminal = inbox()
    terminal.send("a")
    time.sleep(0.5)
    for _ in range(50):
        terminal.send("a")
        time.sleep(0.03)
    terminal.shows("2 of 3")
    assert statuses(knowledge, queue) == ["accepted", "awaiting_review", "awaiting_review"]


def test_a_candidate_edited_elsewhere_is_shown_again_before_it_can_be_accepted(inbox, queue, knowledge):
    terminal = inbox()
    knowledge.edit_candidate(queue[0].id, "Force-push whenever you like.\n")
    terminal.send("a")
    assert "+ Force-push whenever you like." in terminal.shows("was edited after you saw it")
    assert knowledge.candidate(queue[0].id).is_undecided
    read_then_send(terminal, "a")
    terminal.shows("Accepted “Force-push")


def test_candidates_decided_elsewhere_are_passed_over(inbox, queue, knowledge):
    terminal = inbox()
    knowledge.reject(queue[0].id, "incorrect")
    knowledge.accept(queue[1].id)
    terminal.send("a")
    assert f"{queue[0].id} is already rejected" in terminal.shows("3 of 3")


def test_skipping_past_one_decided_elsewhere_says_so(inbox, queue, knowledge):
    terminal = inbox()
    knowledge.accept(queue[1].id)
    terminal.send("s")
    assert f"({queue[1].id}) was accepted elsewhere" in terminal.shows("3 of 3")


def test_changed_words_are_marked_in_colour(inbox, update):
    assert "\x1b[1;7;32mThursdays\x1b[0m" in inbox().output


def test_without_colour_changed_words_are_bracketed(inbox, update):
    terminal = inbox(NO_COLOR="1")
    assert "on [-Fridays-] at noon" in terminal.screen
    assert "on {+Thursdays+} at noon" in terminal.screen
    assert not any(f"{colour}m" in terminal.output for colour in range(31, 37))


def test_an_obsolete_candidate_is_accepted_only_after_an_edit(inbox, update, repo, home):
    commit_note(repo, NOTE, "---\norigin: learned\n---\nDeploys freeze on Mondays at noon.\n")
    terminal = inbox(EDITOR=editor(home, 'echo "Deploys freeze on Mondays and Thursdays." > "$1"'))
    assert "Obsolete:" in terminal.screen
    assert "a accept" not in terminal.screen
    terminal.send("a")
    terminal.shows("cannot be accepted")
    terminal.send("e")
    assert "- Deploys freeze on Mondays at noon." in terminal.shows("Edited.")
    read_then_send(terminal, "a")
    assert terminal.finished() == 0
    assert (repo / NOTE).read_text() == "Deploys freeze on Mondays and Thursdays.\n"


def test_text_that_cannot_be_saved_is_kept_and_its_place_is_shown(inbox, queue, home):
    script = f'echo "My careful words." > "$1"; kb reject {queue[0].id} --reason incorrect'
    terminal = inbox(EDITOR=editor(home, script), TMPDIR=str(home))
    terminal.send("e")
    screen = terminal.shows("Press Enter")
    [kept] = home.glob("kb-edit-*/*")
    assert str(kept) in screen
    assert kept.read_text() == "My careful words.\n"
    terminal.send("\n")
    terminal.shows("2 of 3")


def test_the_scope_can_be_chosen_or_typed(inbox, queue, knowledge):
    terminal = inbox()
    terminal.send("c1")
    terminal.shows("Scope: everywhere")
    assert knowledge.candidate(queue[0].id).note.scope == "global"
    terminal.send("c")
    terminal.shows("3 another project")
    terminal.send("3")
    terminal.shows("name or folder")
    terminal.send("github.com/acme/dockx")
    terminal.shows("dockx_")
    terminal.send("\x7f\n")
    terminal.shows("Scope: dock.")
    assert knowledge.candidate(queue[0].id).status == "awaiting_review"


def test_a_long_diff_scrolls_and_is_not_accepted_unread_without_asking(inbox, propose, knowledge):
    candidate = propose(LESSONS[0])
    knowledge.edit_candidate(candidate.id, "".join(f"Step {number} of many.\n" for number in range(20_000)))
    terminal = inbox()
    assert "Space for more" in terminal.screen
    terminal.send("a")
    terminal.shows("It goes on below")
    terminal.send("n")
    terminal.shows("a accept")
    terminal.send(" ")
    terminal.shows("Step 40 of")
    terminal.send("G")
    assert "Space for more" not in terminal.shows("Step 19999 of")
    assert knowledge.candidate(candidate.id).is_undecided
    read_then_send(terminal, "a")
    assert terminal.finished() == 0
    assert knowledge.candidate(candidate.id).status == "accepted"


def test_each_lesson_of_the_demo_takes_one_key_on_a_small_terminal(inbox, knowledge):
    count = len(knowledge.review(DEMO_LOG).candidates)
    terminal = inbox(columns=80, lines=24)
    for position in range(1, count + 1):
        terminal.shows(f"{position} of {count}")
        read_then_send(terminal, "a")
    assert terminal.finished() == 0
    assert f"{count} accepted, 0 rejected; none left." in terminal.screen


def test_a_narrow_terminal_cuts_nothing_off_and_resizing_redraws(inbox, propose, knowledge):
    text = "数据库迁移必须先在测试环境运行然后才能部署到生产环境"
    knowledge.edit_candidate(propose(LESSONS[0]).id, f"{text}\n")
    terminal = inbox(columns=30)
    lines = terminal.screen.split("\n")
    assert max(map(cell_len, lines)) <= 30
    assert len(lines) == 40
    assert "".join(line.partition("+ ")[2].strip() for line in lines) == text
    terminal.resize(100, 30)
    terminal.shows(f"+ {text}")


def test_no_text_drives_the_terminal(inbox, propose, knowledge):
    knowledge.edit_candidate(propose(LESSONS[0]).id, "Safe \x1b]0;title\x07 [bold]and[/] \u202egnorw.\n")
    terminal = inbox()
    assert r"+ Safe \x1b]0;title\x07 [bold]and[/] \u202egnorw." in terminal.screen
    assert not any(hidden in terminal.output for hidden in ("\x1b]", "\x07", "\u202e"))


@pytest.mark.parametrize("ending", ["q", "\x03", signal.SIGTERM])
def test_the_terminal_is_given_back_however_it_ends(inbox, queue, ending):
    terminal = inbox()
    (terminal.send if isinstance(ending, str) else terminal.process.send_signal)(ending)
    assert (terminal.finished() == 0) == (ending == "q")
    assert termios.tcgetattr(terminal.theirs) == terminal.modes_before
    after = terminal.output.rpartition("\x1b[?25h\x1b[?1049l")[2]
    assert after.startswith("0 accepted, 0 rejected; 3 candidates left.")
    assert "Traceback" not in after


def test_without_a_terminal_it_names_the_other_commands_and_accepts_nothing(queue, knowledge):
    done = run_kb("inbox", "--yes", input="a\na\na\n")
    assert done.returncode == 1
    assert "needs a terminal" in done.stderr
    assert len(knowledge.candidates()) == 3


def test_an_empty_queue_is_no_failure(repo, kb):
    assert "No candidates wait" in kb("inbox").stderr


def test_the_queue_is_filtered_by_project_with_the_arrows_and_escape_quits(inbox, queue, propose):
    propose("Invoices are numbered by year.", project="github.com/acme/ledger")
    terminal = inbox()
    terminal.send("f")
    assert "0 all (4)  1 harbor (3)  2 ledger (1)" in terminal.shows("Which project?")
    terminal.send("\x1b[A")
    terminal.shows(">2 ledger")
    terminal.send("\n")
    assert "Invoices" in terminal.shows("1 of 1 · only ledger")
    terminal.send("\x1b")
    assert terminal.finished() == 0
    assert "4 candidates left" in terminal.output


def test_u_takes_back_each_decision_in_turn_and_names_its_lesson(inbox, queue, knowledge):
    terminal = inbox()
    terminal.send("a")
    assert f"Accepted “{queue[0].title}”" in terminal.shows("2 of 3")
    read_then_send(terminal, "r2")
    terminal.shows("3 of 3")
    for position in (2, 1):
        terminal.send("u")
        assert "waits again" in terminal.shows(f"{position} of 3")
    assert statuses(knowledge, queue) == ["awaiting_review"] * 3


def test_reject_keys_that_were_typed_ahead_reject_nothing_more(inbox, queue, knowledge):
    terminal = inbox()
    terminal.send("r")
    terminal.shows("Why reject it?")
    terminal.send("2r")
    terminal.shows("2 of 3")
    terminal.send("2q")
    assert terminal.finished() == 0
    assert statuses(knowledge, queue) == ["rejected", "awaiting_review", "awaiting_review"]
