"""The failures that kb expects, and reports without a traceback."""


class KbError(Exception):
    """An expected refusal or failure. Its message names the thing, the cause and the next step."""


class NotFound(KbError):
    """No candidate, note or run has the given name."""


class NotApproved(KbError):
    """Nobody approved the change, so nothing was written."""


class Conflict(KbError):
    """Something moved between looking at a change and writing it."""


class Invalid(KbError):
    """Text that cannot be stored as it is. The person can mend it and try again."""


class UnknownFormat(KbError):
    """A repository or its local state is in a format that this version cannot read."""
