"""Walks through the queue, and turns keys into decisions."""

import time
import warnings
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from rich.text import Text

from kb import REASONS, Candidate, KbError, KnowledgeBase, Purge, labels
from kb.base.display import one_line, printable
from kb.cli.editor import edit_candidate
from kb.cli.inbox import layout
from kb.cli.inbox.screen import PASTED, REDRAW, Screen
from kb.cli.inbox.viewport import Viewport
from kb.cli.terminal import aimed, say

# Nobody reads a lesson in less: a decision that comes sooner was meant for the candidate before.
SECONDS_TO_SEE = 0.35
# A key that is held down first waits up to this long, and then repeats at least this often.
_REPEAT_DELAY, _REPEAT_INTERVAL = 1.0, 0.12
_KEYS = {
    "a": "accept", "w": "accept without guard", "r": "reject", "e": "edit", "c": "scope", "s": "skip",
    "u": "undo", "f": "project", "?": "help", "q": "quit",
}  # fmt: skip
_STEPS = {"down": 1, "right": 1, "up": -1, "left": -1}


class Session:
    def __init__(
        self,
        knowledge: KnowledgeBase,
        screen: Screen,
        shown: Sequence[Candidate],
        waiting: Sequence[Candidate],
        only: str,
    ) -> None:
        """`shown` are those of `waiting` that the project `only` keeps."""
        self._knowledge, self._screen, self._only = knowledge, screen, only
        self._ids = [candidate.id for candidate in shown]
        names = knowledge.short_names({candidate.note.scope for candidate in waiting})
        self._projects = {candidate.id: names[candidate.note.scope] for candidate in waiting}
        self.decided: dict[str, str] = {}
        """By id: accepted or rejected."""
        self.purges: list[Purge] = []
        self.notice = Text()
        """What the last key did."""
        self._position, self._direction = 0, 1
        self._version_seen, self._guard_is_optional = "", False
        self._decidable_from = self._last_accept_key = float("-inf")

    def run(self) -> None:
        while self._position < len(self._ids):
            if candidate := self._load():
                try:
                    self._decide(candidate)
                except KbError as error:
                    self._tell(str(error), "red")
            else:
                self._move(self._direction)

    def _load(self) -> Candidate | None:
        """Read afresh, because another terminal or the page may have got there first."""
        id = self._ids[self._position]
        try:
            candidate = self._knowledge.candidate(id)
            if not candidate.is_undecided:
                if id not in self.decided and not self.notice:
                    self._tell(f"{labels.named(candidate)} was {candidate.status} elsewhere.", "yellow")
                return None
            change = self._knowledge.change(candidate)
        except KbError as error:
            self._tell(f"Passed over {id}. {error}", "yellow")
            return None
        caution = self._knowledge.out_of_reach(candidate)
        trial = self._knowledge.trial(candidate)
        self._guard_is_optional = trial is not None and not candidate.only_guards
        text = layout.candidate_text(
            replace(
                candidate, evidence=tuple(labels.as_it_happened(candidate.evidence, self._knowledge.run))
            ),
            change,
            caution,
            self._knowledge.compared(candidate),
            trial,
            self._knowledge.short_name,
            coloured=not self._screen.console.no_color,
        )
        self._viewport = Viewport(self._screen.console, text)
        return candidate

    def _move(self, direction: int) -> None:
        self._direction = direction if self._position + direction >= 0 else 1
        self._position = max(self._position + direction, 0)

    def _decide(self, candidate: Candidate) -> None:
        """Returns once the candidate on screen may no longer be the right one to show."""
        offered = {
            "a": not candidate.obsolete_because,
            "w": self._guard_is_optional and not candidate.obsolete_because,
            "u": bool(self.decided),
            "f": len(set(self._projects.values())) > 1,
        }
        keys = {key: label for key, label in _KEYS.items() if offered.get(key, True)}
        actions: dict[str, Callable[[Candidate], bool]] = {
            "a": self._accept, "r": self._reject, "e": self._edit, "c": self._rescope, "f": self._filter,
            "u": self._undo,
        }  # fmt: skip
        if offered["w"]:
            actions["w"] = partial(self._accept, guard=False)
        self._draw(keys, is_new=True)
        if self._version_seen not in ("", candidate.id + candidate.version):
            self._decidable_from = time.monotonic() + SECONDS_TO_SEE
        self._version_seen = candidate.id + candidate.version
        while True:
            key = self._screen.key()
            if key != REDRAW:
                self.notice = Text()
            if key in ("q", "escape"):
                return self._move(len(self._ids))
            if key in ("s", "n", "right", "b", "p", "left"):
                return self._move(1 if key in ("s", "n", "right") else -1)
            if key in actions and actions[key](candidate):
                return None
            if key == "?":
                self._help()
            elif key == PASTED:
                self._tell("Pasted text is ignored here.", "yellow")
            self._viewport.scroll(key)
            self._draw(keys)

    def _accept(self, candidate: Candidate, guard: bool = True) -> bool:
        if not self._accept_key_is_meant():
            self._tell("That key came too soon after the last one, so nothing was accepted.", "yellow")
            return False
        if candidate.obsolete_because:
            self._tell("An obsolete candidate cannot be accepted. Press e to bring it up to date.", "yellow")
            return False
        if not self._viewport.was_read and not self._confirmed(
            "It goes on below. Accept all of it?", "accept"
        ):
            return False
        # A warning, such as of a skill that could not be linked, would otherwise be printed over the screen.
        with warnings.catch_warnings(record=True) as caught:
            accepted = self._knowledge.accept(candidate.id, version=candidate.version, guard=guard)
        told = [
            self._naming("Accepted {}.", accepted),
            *(str(each.message) for each in caught),
        ]
        return self._done("accepted", " ".join(told))

    def _accept_key_is_meant(self) -> bool:
        now = time.monotonic()
        since_last, self._last_accept_key = now - self._last_accept_key, now
        if now < self._decidable_from or since_last < SECONDS_TO_SEE:
            return False
        return since_last > _REPEAT_DELAY or not self._screen.has_input(_REPEAT_INTERVAL)

    def _reject(self, candidate: Candidate) -> bool:
        if time.monotonic() < self._decidable_from:
            self._tell("That key came too soon after the last one, so nothing was rejected.", "yellow")
            return False
        reason = self._chosen("Why reject it?", REASONS)
        if reason is None or (reason == "sensitive" and not self._purge_is_confirmed(candidate)):
            return False
        if purge := self._knowledge.reject(candidate.id, reason):
            self.purges.append(purge)
        told = f"Purged {candidate.id}." if purge else self._naming("Rejected {}.", candidate)
        self._done("rejected", told)
        if purge and purge.remaining:
            self._tell(f"Purged {candidate.id}, but a copy remains. Where is listed when you quit.", "red")
        return True

    def _undo(self, _: Candidate) -> bool:
        """Takes back the latest decision of this session, and goes to its candidate."""
        if not self.decided:
            self._tell("Nothing was decided here yet. `kb undo ID` takes back an earlier decision.", "yellow")
            return False
        waiting = self._knowledge.undo(next(reversed(self.decided)))
        del self.decided[waiting.id]
        if waiting.id not in self._ids:
            self._ids.insert(self._position, waiting.id)
        self._position, self._direction = self._ids.index(waiting.id), 1
        self._tell(self._naming("{} waits again.", waiting), "green")
        return True

    def _purge_is_confirmed(self, candidate: Candidate) -> bool:
        doomed = layout.purge_text(self._knowledge.purge_preview(candidate.id))
        shown, self._viewport = self._viewport, Viewport(self._screen.console, doomed)
        confirmed = self._confirmed("Purge all of this? It cannot be undone.", "purge")
        self._viewport = shown
        return confirmed

    def _edit(self, candidate: Candidate) -> bool:
        with self._screen.lent():
            try:
                edited = edit_candidate(self._knowledge, candidate)
            except KbError as error:
                # Wait here, where the place of the typed text has just been printed.
                say(f"{error}\nPress Enter to go back to the inbox.")
                input()
                return True
        self._tell(labels.outcome("Edited.", candidate, edited) if edited else "Nothing changed.", "green")
        return True

    def _rescope(self, candidate: Candidate) -> bool:
        if candidate.action == "delete":
            self._tell("A removal has no scope to change.", "yellow")
            return False
        scopes = labels.other_scopes(candidate, self._knowledge.projects())
        choices = {scope: self._knowledge.short_name(scope) for scope in scopes} | {"": "another project…"}
        scope = self._chosen("Where should it apply?", choices)
        if scope is None or not (scope := scope or self._typed("Project's name or folder:")):
            return False
        moved = self._knowledge.rescope(candidate.id, scope, version=candidate.version)
        self._projects[moved.id] = self._knowledge.short_name(moved.note.scope)
        done = f"Scope: {self._knowledge.short_name(moved.note.scope)}."
        self._tell(labels.outcome(done, candidate, moved), "green")
        return True

    def _filter(self, _: Candidate) -> bool:
        waiting = {id: name for id, name in self._projects.items() if id not in self.decided}
        counts = Counter(waiting.values()).most_common()
        choices = {"": f"all ({len(waiting):,})"} | {name: f"{name} ({count:,})" for name, count in counts}
        if (only := self._chosen("Which project?", choices, first=0)) is None:
            return False
        self._ids = [id for id, name in waiting.items() if only in ("", name)]
        self._only, self._position, self._direction = only, 0, 1
        return True

    def _help(self) -> None:
        shown = Viewport(self._screen.console, layout.help_text())
        while True:
            self._draw({"Esc": "back"}, viewport=shown)
            if (key := self._screen.key()) != REDRAW and not shown.scroll(key):
                return

    def _done(self, outcome: str, notice: str) -> bool:
        self.decided[self._ids[self._position]] = outcome
        self._tell(notice, "green")
        self._move(1)
        return True

    def _naming(self, sentence: str, candidate: Candidate) -> str:
        """With as much of the title as fits in the rule, since a longer notice takes room from the diff."""
        room = self._screen.size[0] - layout.RULE_END - len(sentence.format(f"“” ({candidate.id})"))
        return sentence.format(labels.named(candidate, max(room, 20)))

    def _tell(self, notice: str, style: str) -> None:
        self.notice = Text(one_line(aimed(notice), 600), style)

    def _answer(self, question: str, choices: Mapping[str, str], is_new: bool = False) -> str:
        choices = {**choices, "Esc": "cancel"}
        self._draw(choices, question, is_new=is_new)
        while (key := self._screen.key()) == REDRAW or self._viewport.scroll(key):
            self._draw(choices, question)
        return key

    def _confirmed(self, question: str, verb: str) -> bool:
        return self._answer(question, {"y": verb}, is_new=True) == "y"

    def _chosen(self, question: str, choices: Mapping[str, str], first: int = 1) -> str | None:
        """By its digit, or with the arrows and Enter, which also reach those after the ninth."""
        values = {str(number): value for number, value in enumerate(choices, first)}
        shown, keys = {key: choices[value] for key, value in values.items()} | {"Esc": "cancel"}, list(values)
        selected = ""
        while True:
            self._draw(shown, question, selected=selected)
            key = self._screen.key()
            if key in _STEPS:
                at = keys.index(selected) + _STEPS[key] if selected else min(_STEPS[key], 0)
                selected = keys[at % len(keys)]
            elif key == "enter" and selected:
                return values[selected]
            elif key != REDRAW and not self._viewport.scroll(key):
                return values.get(key)

    def _typed(self, question: str) -> str:
        text = ""
        while True:
            self._draw({"Enter": "set", "Esc": "cancel"}, f"{question} {printable(text)}_")
            key = self._screen.key()
            if key in ("enter", "escape"):
                return text.strip() if key == "enter" else ""
            if key == "backspace":
                text = text[:-1]
            elif key == PASTED:
                text += one_line(self._screen.pasted, 300)
            elif len(key) == 1 and key.isprintable():
                text += key

    def _draw(
        self,
        choices: Mapping[str, str],
        question: str = "",
        viewport: Viewport | None = None,
        is_new: bool = False,
        selected: str = "",
    ) -> None:
        width, height = self._screen.size
        message = Text(question, "bold") if question else self.notice
        # A short message goes in the rule, which leaves a small terminal more room for the diff.
        is_short = message.cell_len <= width - layout.RULE_END
        wrapped = [] if is_short else list(message.wrap(self._screen.console, max(width - 2, 2)))
        foot = [*(Text(" ") + line for line in wrapped), *layout.key_lines(choices, width, selected)]
        viewport = viewport or self._viewport
        body = viewport.lines(width, max(height - len(foot) - 2, 1))
        top = layout.top_bar(self._position + 1, len(self._ids), self._only, self._ids[self._position], width)
        rule = layout.bottom_rule(message if is_short else Text(), viewport.percent, width)
        self._screen.draw([top, *body, rule, *foot], is_new)
