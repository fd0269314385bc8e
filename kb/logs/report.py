from dataclasses import dataclass, field

MAX_PROBLEMS_PER_FILE = 5


@dataclass
class IngestReport:
    files: int = 0
    """Logs that were read, wholly or from their cursor on."""
    unchanged_files: int = 0
    unknown_files: int = 0
    """Files inside a folder that are no logs."""
    run_ids: list[str] = field(default_factory=list)
    """Every stored run of the logs that the person named. In a sweep, those that were read just now."""
    added: int = 0
    updated: int = 0
    ignored: int = 0
    """Runs that `ignore_projects` kept out."""
    skipped_lines: int = 0
    problems: dict[str, list[str]] = field(default_factory=dict)
    """For each file, the first few things that were wrong with it."""
    unfinished: bool = False
    """A log ends in a turn that is still going on, and that a later ingest will pick up."""

    def note(self, file: str, problem: str) -> None:
        problems = self.problems.setdefault(file, [])
        if len(problems) < MAX_PROBLEMS_PER_FILE:
            problems.append(problem)
