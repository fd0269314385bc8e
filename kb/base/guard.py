"""What a guard is. `guard_matching` says whether a call matches one."""

from collections import namedtuple

STOPPED = "kb stopped this call before it ran."
"""How the reason for a denial begins. Clients log it, and so kb knows its own denials later."""


class Guard(namedtuple("Guard", "command path contains", defaults=("", "", ""))):
    """A kind of call that breaks a lesson. It matches when all the keys that it has do."""

    __slots__ = ()

    @property
    def description(self) -> str:
        """Goes on from "stops": running `git commit` with `Co-Authored-By`."""
        if self.command:
            changing = f" to change `{self.path}`" if self.path else ""
            having = f" with `{self.contains}`" if self.contains else ""
            said = f"running `{self.command}`{changing}{having}"
        elif self.path:
            said = (
                f"adding `{self.contains}` to `{self.path}`" if self.contains else f"changing `{self.path}`"
            )
        else:
            said = f"a command or an edit with `{self.contains}`"
        return " ".join(said.split())

    def as_dict(self) -> dict[str, str]:
        return {key: value for key, value in self._asdict().items() if value}
