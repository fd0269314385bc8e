"""The file or resource that a note depends on."""

from typing import NamedTuple


class Dependency(NamedTuple):
    """What a note rests on: `path` in its project, holding `contains`; or `resource` at `revision`."""

    path: str = ""
    contains: str = ""
    resource: str = ""
    revision: str = ""

    def as_dict(self) -> dict[str, str]:
        return {key: value for key, value in self._asdict().items() if value}
