"""kb: lessons from your agents' work, reviewed like pull requests and kept in Git.

All that a program or a front end needs is imported from here: KnowledgeBase, what its methods take, return
and raise, and the helpers that show those to a person.
"""

# Hooks import this package on every prompt, so it loads nothing, not even `typing`, until a name is used.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from kb.api import KnowledgeBase
    from kb.base.errors import Conflict, Invalid, KbError, NotApproved, NotFound
    from kb.base.guard import Guard
    from kb.candidates import labels
    from kb.candidates.comparisons import Comparison
    from kb.candidates.evidence import Evidence
    from kb.candidates.purge.steps import Purge
    from kb.candidates.record import Candidate
    from kb.candidates.statuses import REASONS
    from kb.candidates.statuses import Status as CandidateStatus
    from kb.candidates.trials import Trial
    from kb.hook.entry import SOURCES as HOOK_SOURCES
    from kb.hook.entry import answer as answer_hook
    from kb.hook.recall.lookups import Reader
    from kb.index.browsing import SHELVES, Listed
    from kb.logs.report import IngestReport
    from kb.notes.change import Approver, Change, Edit
    from kb.notes.edit_merges import Overtaken
    from kb.notes.links import WIKI_LINK
    from kb.notes.note import MAX_BYTES, Note, read_note
    from kb.notes.word_diff import FileDiff, Row, Span, word_diff
    from kb.review.bounds.ledger import Spending, days_ago
    from kb.review.models.preview import Preview
    from kb.review.providers.prices import dollars
    from kb.review.result import ReviewResult
    from kb.review.typed_lessons import AlreadyKnown, Lesson
    from kb.runs.review_log import LoggedReview
    from kb.runs.run import Run, ToolCall
    from kb.runs.run import as_json as run_as_json
    from kb.sharing.exporting.export import Exported
    from kb.store.git.merges import Side
    from kb.store.local.settings import DESCRIPTIONS as SETTING_DESCRIPTIONS
    from kb.store.local.settings import known_key as known_setting
    from kb.upkeep.connection_changes import CONNECTABLE
    from kb.upkeep.connection_plans import Plan
    from kb.upkeep.note_details import NoteDetails
    from kb.upkeep.stats.report import TRENDS, Decisions, NoteStats, Stats

# The same names, for when the program runs.
_HOMES = {
    "KnowledgeBase": "kb.api.KnowledgeBase",
    "Conflict": "kb.base.errors.Conflict",
    "Invalid": "kb.base.errors.Invalid",
    "KbError": "kb.base.errors.KbError",
    "NotApproved": "kb.base.errors.NotApproved",
    "NotFound": "kb.base.errors.NotFound",
    "labels": "kb.candidates.labels",
    "Evidence": "kb.candidates.evidence.Evidence",
    "Purge": "kb.candidates.purge.steps.Purge",
    "Candidate": "kb.candidates.record.Candidate",
    "REASONS": "kb.candidates.statuses.REASONS",
    "CandidateStatus": "kb.candidates.statuses.Status",
    "Guard": "kb.base.guard.Guard",
    "Trial": "kb.candidates.trials.Trial",
    "HOOK_SOURCES": "kb.hook.entry.SOURCES",
    "answer_hook": "kb.hook.entry.answer",
    "Reader": "kb.hook.recall.lookups.Reader",
    "Comparison": "kb.candidates.comparisons.Comparison",
    "SHELVES": "kb.index.browsing.SHELVES",
    "Listed": "kb.index.browsing.Listed",
    "NoteDetails": "kb.upkeep.note_details.NoteDetails",
    "IngestReport": "kb.logs.report.IngestReport",
    "Approver": "kb.notes.change.Approver",
    "Change": "kb.notes.change.Change",
    "Exported": "kb.sharing.exporting.export.Exported",
    "Edit": "kb.notes.change.Edit",
    "Overtaken": "kb.notes.edit_merges.Overtaken",
    "WIKI_LINK": "kb.notes.links.WIKI_LINK",
    "MAX_BYTES": "kb.notes.note.MAX_BYTES",
    "Note": "kb.notes.note.Note",
    "read_note": "kb.notes.note.read_note",
    "FileDiff": "kb.notes.word_diff.FileDiff",
    "Row": "kb.notes.word_diff.Row",
    "Span": "kb.notes.word_diff.Span",
    "word_diff": "kb.notes.word_diff.word_diff",
    "Spending": "kb.review.bounds.ledger.Spending",
    "days_ago": "kb.review.bounds.ledger.days_ago",
    "Preview": "kb.review.models.preview.Preview",
    "dollars": "kb.review.providers.prices.dollars",
    "ReviewResult": "kb.review.result.ReviewResult",
    "AlreadyKnown": "kb.review.typed_lessons.AlreadyKnown",
    "Lesson": "kb.review.typed_lessons.Lesson",
    "LoggedReview": "kb.runs.review_log.LoggedReview",
    "Run": "kb.runs.run.Run",
    "ToolCall": "kb.runs.run.ToolCall",
    "run_as_json": "kb.runs.run.as_json",
    "Side": "kb.store.git.merges.Side",
    "SETTING_DESCRIPTIONS": "kb.store.local.settings.DESCRIPTIONS",
    "known_setting": "kb.store.local.settings.known_key",
    "CONNECTABLE": "kb.upkeep.connection_changes.CONNECTABLE",
    "Plan": "kb.upkeep.connection_plans.Plan",
    "Decisions": "kb.upkeep.stats.report.Decisions",
    "NoteStats": "kb.upkeep.stats.report.NoteStats",
    "Stats": "kb.upkeep.stats.report.Stats",
    "TRENDS": "kb.upkeep.stats.report.TRENDS",
}

__all__ = [
    "CONNECTABLE",
    "HOOK_SOURCES",
    "MAX_BYTES",
    "REASONS",
    "SETTING_DESCRIPTIONS",
    "SHELVES",
    "TRENDS",
    "WIKI_LINK",
    "AlreadyKnown",
    "Approver",
    "Candidate",
    "CandidateStatus",
    "Change",
    "Comparison",
    "Conflict",
    "Decisions",
    "Edit",
    "Evidence",
    "Exported",
    "FileDiff",
    "Guard",
    "IngestReport",
    "Invalid",
    "KbError",
    "KnowledgeBase",
    "Lesson",
    "Listed",
    "LoggedReview",
    "NotApproved",
    "NotFound",
    "Note",
    "NoteDetails",
    "NoteStats",
    "Overtaken",
    "Plan",
    "Preview",
    "Purge",
    "Reader",
    "ReviewResult",
    "Row",
    "Run",
    "Side",
    "Span",
    "Spending",
    "Stats",
    "ToolCall",
    "Trial",
    "answer_hook",
    "days_ago",
    "dollars",
    "known_setting",
    "labels",
    "read_note",
    "run_as_json",
    "word_diff",
]  # fmt: skip

if not TYPE_CHECKING:

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module 'kb' has no attribute {name!r}")
        module, _, attribute = _HOMES[name].rpartition(".")
        return getattr(__import__(module, fromlist=[attribute]), attribute)
