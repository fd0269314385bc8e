"""Tells a run that has grown from an earlier or forked copy of the one that is stored."""

from kb.runs.run import Run


def is_forked_copy(run: Run, stored: Run) -> bool:
    """A fork repeats its parent's turns under another session, perhaps cut short."""
    if run.session == stored.session or not stored.request.startswith(run.request):
        return False
    return (len(run.tools), run.status == "completed") <= (len(stored.tools), stored.status == "completed")


def is_earlier_copy(run: Run, stored: Run, *, only_grows: bool) -> bool:
    """Whether `run` is `stored` as it stood before it was over.

    A turn in a client's log `only_grows`. In kb's own format, a program may replace a run with a shorter one.
    """
    earlier = "" < run.finished_at < stored.finished_at
    begins_it = stored.request.startswith(run.request) and len(run.tools) <= len(stored.tools)
    if not only_grows:
        return earlier and begins_it
    if earlier or run.finished_at > stored.finished_at:
        return earlier
    # Words typed mid-turn move no time, and some logs have no times.
    unanswered = run.answer != stored.answer and stored.status == "completed" != run.status
    return begins_it and (run.request != stored.request or len(run.tools) < len(stored.tools) or unanswered)
