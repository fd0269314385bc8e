"""The name of the branch of accepted knowledge, where it is called neither main nor master."""

from kb.base.layout import Home

MAIN_BRANCH_FILE = "main-branch"


def recorded_main(home: Home) -> str:
    """Empty where it has one of the usual names."""
    try:
        return (home.state_dir / MAIN_BRANCH_FILE).read_bytes().decode(errors="replace").strip()
    except OSError:
        return ""
