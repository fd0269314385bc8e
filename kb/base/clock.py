"""Times are UTC strings of one width, so that they sort as text."""

from datetime import UTC, datetime


def timestamp(time: datetime) -> str:
    if time.tzinfo is None:
        time = time.replace(tzinfo=UTC)
    return time.astimezone(UTC).isoformat(timespec="seconds").replace("+00:00", "Z")


def now() -> str:
    return timestamp(datetime.now(UTC))


def has_passed(time: str) -> bool:
    """A time without a zone is read on this machine's clock."""
    moment = datetime.fromisoformat(time)
    return moment < datetime.now(moment.tzinfo)


def local(time: str, form: str = "%Y-%m-%d %H:%M") -> str:
    """How a time is shown to people: in this machine's zone. One that cannot be read stays as it is."""
    try:
        return datetime.fromisoformat(time).astimezone().strftime(form)
    except (ValueError, OverflowError):
        return time


def local_day(time: str) -> str:
    return local(time, "%Y-%m-%d")


def moment(value: object) -> str:
    """kb's timestamp for an ISO time, or for seconds or milliseconds since 1970. Empty for anything else."""
    try:
        if type(value) is str:
            return timestamp(datetime.fromisoformat(value))
        if type(value) is int or type(value) is float:
            return timestamp(datetime.fromtimestamp(value / 1000 if value > 1e11 else value, UTC))
    except (ValueError, OverflowError, OSError):
        pass
    return ""
