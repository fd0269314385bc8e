"""The choices of the project filter."""

from collections.abc import Mapping
from typing import NamedTuple

from kb import KnowledgeBase


class Choice(NamedTuple):
    scope: str
    name: str
    items: int


class Filter:
    def __init__(self, knowledge: KnowledgeBase, counts: Mapping[str, int], chosen: str) -> None:
        """`counts` is by scope. A project's old and new names are one choice."""
        self.names = knowledge.short_names([*counts, chosen] if chosen else list(counts))
        self.chosen, self.total = self.names.get(chosen, ""), sum(counts.values())
        by_name: dict[str, Choice] = {}
        for scope, name in self.names.items():
            known = by_name.get(name, Choice(scope, name, 0))
            by_name[name] = known._replace(items=known.items + counts.get(scope, 0))
        self.choices = sorted(by_name.values(), key=lambda choice: (-choice.items, choice.name))
        self.counts = {name: choice.items for name, choice in by_name.items()}

    def keeps(self, scope: str) -> bool:
        return self.chosen in ("", self.names[scope])
