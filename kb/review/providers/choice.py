"""What `PROVIDER:NAME` means: where the text goes, and with which key."""

import os
from dataclasses import dataclass, field, replace
from typing import NamedTuple
from urllib.parse import urlsplit

from kb.base.model_failure import Stopped, cited
from kb.clients.reviewers.reviewer import REVIEWING_CLIENTS, ClientReviewer, reviewer_of
from kb.clients.reviewers.routes import changed_keys, environment_on, route_from
from kb.store.local.route import Route


class Service(NamedTuple):
    address: str
    address_variable: str
    key_variables: tuple[str, ...]


SERVICES = {
    "openai": Service("https://api.openai.com/v1", "OPENAI_BASE_URL", ("OPENAI_API_KEY",)),
    "anthropic": Service("https://api.anthropic.com", "ANTHROPIC_BASE_URL", ("ANTHROPIC_API_KEY",)),
    "google": Service(
        "https://generativelanguage.googleapis.com",
        "GOOGLE_GEMINI_BASE_URL",
        ("GOOGLE_API_KEY", "GEMINI_API_KEY"),
    ),
    "ollama": Service("http://127.0.0.1:11434/v1", "OLLAMA_BASE_URL", ()),
}
# What else each SDK reads from the environment: addresses, and what says who pays.
OTHER_PLACES = {"ollama": ("OLLAMA_HOST",), "openai": ("OPENAI_ORG_ID", "OPENAI_PROJECT_ID")}
OTHER_KEYS = {
    "ollama": ("OLLAMA_API_KEY",),
    "openai": ("OPENAI_CUSTOM_HEADERS",),
    "anthropic": ("ANTHROPIC_CUSTOM_HEADERS",),
}
OLLAMA_PORT = 11434
OLLAMA_WINDOW = 4096


@dataclass(frozen=True, slots=True)
class Choice:
    provider: str
    name: str
    route: Route = field(default_factory=Route, hash=False)
    chosen_by: str = "kb config model PROVIDER:NAME"
    """The command that records the route anew."""

    @classmethod
    def named(cls, model: str | None) -> "Choice":
        """Only what the name says, with no route."""
        provider, _, name = (model or "").partition(":")
        choice = cls(provider.strip().lower(), name.strip())
        known = choice.is_client or (choice.provider in SERVICES and choice.name)
        if not known or choice.name.startswith("-") or not choice.name.isprintable():
            raise Stopped(
                "not_configured",
                f'"{cited(model or "")}" names no model. Write PROVIDER:NAME with one of '
                f"{', '.join(SERVICES)}, or write own, {' or '.join(REVIEWING_CLIENTS)}.",
            )
        return choice

    def __str__(self) -> str:
        return f"{self.provider}:{self.name}" if self.name else self.provider

    @property
    def is_client(self) -> bool:
        return self.provider in REVIEWING_CLIENTS

    @property
    def reviewer(self) -> ClientReviewer | None:
        """The client that stands in for a model, if one was chosen."""
        return reviewer_of(self.provider) if self.is_client else None

    @property
    def default_timeout(self) -> float:
        return 300 if self.is_client or self.provider == "ollama" else 60

    @property
    def address(self) -> str:
        service = SERVICES[self.provider]
        given = self._variable(service.address_variable)
        if self.provider == "ollama":
            return _ollama_address(given or self._variable("OLLAMA_HOST") or service.address)
        return _checked(given, service.address_variable) if given else service.address

    @property
    def at_own_address(self) -> bool:
        return _host(self.address) == _host(SERVICES[self.provider].address)

    @property
    def destination(self) -> str:
        """Where the text goes, without any credentials that the address holds."""
        if reviewer := self.reviewer:
            cloud = self.route.provider.title() if self.route.provider != reviewer.maker.lower() else ""
            return f"{_host(self.route.gateway) or cloud or reviewer.maker}, through {reviewer.client.title}"
        if self.provider == "ollama" and self.name.endswith(("-cloud", ":cloud")):
            return f"Ollama's cloud, through {_host(self.address)}"
        return _host(self.address)

    @property
    def window(self) -> int | None:
        """Ollama cuts a longer prompt without saying so, and its OpenAI interface cannot ask for more."""
        if self.provider != "ollama":
            return None
        given = os.environ.get("OLLAMA_CONTEXT_LENGTH", "").strip()
        return (int(given) if given.isdecimal() else 0) or OLLAMA_WINDOW

    def environment(self) -> dict[str, str]:
        """What a request runs in. Refuses if it would go elsewhere, or on another login, than was recorded."""
        reviewer = self.reviewer
        for name in changed_keys(self.route):
            cause = "holds another key here" if os.environ.get(name) else "is not set here"
            if reviewer and (advice := reviewer.keys_hidden_from_hooks.get(name)):
                cause += f" ({reviewer.client.title} keeps it from hooks; {advice})"
            raise self._changed(f"{self} was chosen with the login in {name}, which {cause}")
        environment = environment_on(self.route)
        if reviewer:
            present, title = reviewer.route(environment), reviewer.client.title
            if (present.gateway, present.provider) != (self.route.gateway, self.route.provider):
                raise self._changed(f"{title}'s settings name another address than when {self} was chosen")
            if (present.login, present.keys) != (self.route.login, self.route.keys):
                raise self._changed(f"{title} has another login than when {self} was chosen")
        return environment

    def _changed(self, cause: str) -> Stopped:
        return Stopped(
            "not_configured", f"{cause}, so nothing was sent. If that is meant, run `{self.chosen_by}`."
        )

    def _variable(self, name: str) -> str:
        return environment_on(self.route).get(name, "").strip()

    def key(self) -> str:
        environment = self.environment()
        if self.provider == "ollama":
            # Never empty, or the SDK would send OPENAI_API_KEY to this address.
            return environment.get("OLLAMA_API_KEY", "").strip() or "none"
        names = SERVICES[self.provider].key_variables
        for name in names:
            if key := environment.get(name, "").strip():
                if not (key.isascii() and key.isprintable()):
                    raise Stopped(
                        "not_configured", f"{name} holds a character that no key has. Set it again."
                    )
                return key
        hint = "" if self.at_own_address else " For a server that needs no key, any value will do."
        raise Stopped(
            "not_configured",
            f"{self} needs a key, and {' or '.join(names)} is not set. "
            f"Set it, then choose the model again.{hint}",
        )


def choose(model: str | None, route: Route | None = None) -> Choice:
    """Without a recorded `route`, the model is chosen now, in this process's environment."""
    choice = Choice.named(model)
    choice = replace(choice, route=route or present_route(choice.provider))
    if choice.name:
        return choice
    return replace(choice, name=reviewer_of(choice.provider).default_model(choice.route))


def present_route(provider: str) -> Route:
    if provider in REVIEWING_CLIENTS:
        return reviewer_of(provider).route(os.environ)
    service = SERVICES[provider]
    key = [name for name in service.key_variables if os.environ.get(name, "").strip()][:1]
    places = (service.address_variable, *OTHER_PLACES.get(provider, ()))
    return route_from(os.environ, places, (*key, *OTHER_KEYS.get(provider, ())))


def _host(address: str) -> str:
    return urlsplit(address).netloc.rpartition("@")[2].lower()


def _checked(address: str, variable: str) -> str:
    try:
        parts = urlsplit(address)
        usable = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise Stopped(
            "not_configured", f"{variable} is not an address. Write it as https://HOST[:PORT]/PATH."
        )
    return address.rstrip("/")


def _ollama_address(given: str) -> str:
    """Ollama's own variable may leave out the scheme, the host, the port and `/v1`."""
    if "://" not in given:
        host, slash, path = given.partition("/")
        host = f"127.0.0.1{host}" if host.startswith(":") else host
        port = "" if ":" in host.rpartition("]")[2] else f":{OLLAMA_PORT}"
        given = f"http://{host}{port}{slash}{path}"
    # A server told to listen everywhere is on this machine.
    address = _checked(given.replace("//0.0.0.0", "//127.0.0.1"), "OLLAMA_BASE_URL or OLLAMA_HOST")
    return address.removesuffix("/v1") + "/v1"
