"""Every setting, with its default and its limits."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Literal

from kb.base.errors import Invalid, KbError
from kb.base.files import write_atomically
from kb.store.local import validation
from kb.store.local.route import Route
from kb.store.local.settings_file import FILE, spelled, stored_settings


def _setting(default: Any, description: str, **limits: float) -> Any:
    return field(default=default, metadata={"description": description, **limits})


@dataclass(frozen=True)
class Settings:
    __pydantic_config__ = {"allow_inf_nan": False, "str_strip_whitespace": True}  # noqa: RUF012

    model: str | None = _setting(None, "The reviewer: own, PROVIDER:NAME, or builtin, as when unset")
    cost_limit: float | None = _setting(None, "The most that one `kb review` may cost, in US$", ge=0)
    mode: Literal["single", "steps"] = _setting("single", "One request, or steps with the narrow tools")
    max_steps: int = _setting(8, "Requests in steps mode", ge=1, le=8)
    request_tokens: int = _setting(24_000, "Tokens in one request and its answer", ge=1)
    total_tokens: int = _setting(100_000, "Tokens in all steps of one look at a brief", ge=1)
    timeout: float | None = _setting(None, "Seconds for one look; unset is 60, or 300 for local ones", gt=0)
    daily_cost_limit: float = _setting(1.0, "US$ a day, after which automatic reviews wait", ge=0)
    daily_reviews: int = _setting(40, "Looks by a model a day, after which automatic reviews wait", ge=0)
    input_price: float | None = _setting(None, "US$ per million input tokens, for an unknown model", ge=0)
    output_price: float | None = _setting(None, "US$ per million output tokens, for an unknown model", ge=0)
    judge: str = _setting(
        "off", "Who decides if an automatic review is worth paying for: off, builtin, a model"
    )
    judge_threshold: float = _setting(0.15, "The judge's score below which it is skipped", ge=0, le=1)
    judge_timeout: float = _setting(10.0, "Seconds for the judge", gt=0)
    auto_review: bool = _setting(True, "Whether hooks start reviews")
    min_tools: int = _setting(10, "Tool calls in a turn that trigger a review", ge=1)
    turn_interval: int = _setting(15, "Turns since the last review that trigger one", ge=1)
    cooldown: float = _setting(600.0, "Seconds between automatic reviews", ge=0)
    reply_cooldown: float = _setting(30.0, "The same, for a review of your reply to an agent's work", ge=0)
    ignore_projects: tuple[str, ...] = _setting((), "Projects that kb does not learn from, comma-separated")
    auto_accept: bool = _setting(False, "Accept lessons in your own words without asking")
    catalog: str | None = _setting(None, "A JSON file of resources and their present revisions")
    retention_days: int = _setting(
        365, "Days that runs and the review log are kept; 0 is for ever", ge=0, le=36500
    )
    teams: dict[str, str] = field(
        default_factory=dict, metadata={"description": "Attached projects; see `kb team`"}
    )
    routes: dict[str, Route] = field(default_factory=dict)
    """Recorded when a model is chosen, by `ROLE:PROVIDER`. It is no setting that a person types."""


DESCRIPTIONS = {each.name: str(each.metadata["description"]) for each in fields(Settings) if each.metadata}


def load(state_dir: Path) -> Settings:
    stored = stored_settings(state_dir)
    try:
        return validated(stored) if stored else Settings()
    except Invalid as error:
        raise KbError(f"{state_dir / FILE}: {error} Mend it there or with `kb config`.") from None


def save(state_dir: Path, key: str, value: object, routes: Mapping[str, Route] | None = None) -> None:
    """None restores the default. Only this key is checked, so a bad file can be mended key by key."""
    stored = stored_settings(state_dir)
    if value is None and spelled(key) in stored:
        del stored[spelled(key)]
    elif value is None:
        known_key(key)
    else:
        key = known_key(key)
        stored[key] = asdict(validated({key: value}))[key]
    if routes is not None:
        stored["routes"] = {name: asdict(route) for name, route in routes.items()}
        if not routes:
            del stored["routes"]
    write_atomically(state_dir / FILE, json.dumps(stored, indent=2).encode() + b"\n")


def stored_routes(state_dir: Path) -> dict[str, Route]:
    """Whatever is wrong with the other settings. Damaged routes count as not recorded."""
    try:
        return validated({"routes": stored_settings(state_dir).get("routes", {})}).routes
    except Invalid:
        return {}


def known_key(key: str) -> str:
    name = spelled(key)
    if name in DESCRIPTIONS:
        return name
    hint = "".join(f" Did you mean `{near}`?" for near in get_close_matches(name, DESCRIPTIONS, n=1))
    raise Invalid(f"There is no setting `{key}`.{hint} `kb config` lists them all.")


def validated(values: Mapping[str, object]) -> Settings:
    given = {key if key == "routes" else known_key(key): value for key, value in values.items()}
    if isinstance(projects := given.get("ignore_projects"), str):
        given["ignore_projects"] = [name.strip() for name in projects.split(",") if name.strip()]
    return validation.checked(Settings, given)
