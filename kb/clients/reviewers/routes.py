"""Records the variables that steer a request, and puts them back in place of whatever a project has set."""

import os
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from hashlib import blake2b

from kb.base.addresses import bare_address
from kb.store.local.route import Route

# No variable of these families reaches a client or an SDK unless it was recorded.
STEERING = (
    *("ANTHROPIC_*", "CLAUDE_*", "OPENAI_*", "CODEX_*", "GOOGLE_*", "GEMINI_*", "OLLAMA_*URL", "OLLAMA_HOST"),
    *("OLLAMA_API_KEY", "AWS_*", "AZURE_*", "CLOUD_ML_*", "CLOUDSDK_*", "GCLOUD_*", "VERTEX_*"),
    *("*_PROXY", "SSL*", "*_CA_BUNDLE", "NODE_*", "BUN_*", "XDG_CONFIG_HOME"),
)
NETWORK = (
    *("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"),
    *("SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "NODE_USE_SYSTEM_CA"),
)


def route_from(environment: Mapping[str, str], places: Iterable[str], keys: Iterable[str]) -> Route:
    """`places` and `keys` are patterns of the names that matter to one provider."""
    found = _matching(environment, (*NETWORK, *places))
    return Route(
        {name: _without_credentials(value) for name, value in found.items()},
        {name: _fingerprint(value) for name, value in _matching(environment, keys).items()},
    )


def environment_on(route: Route) -> dict[str, str]:
    """This process's environment, with only the recorded addresses and keys."""
    steering = _matching(os.environ, STEERING)
    environment = {name: value for name, value in os.environ.items() if name not in steering}
    for name, recorded in route.variables.items():
        # An address may hold a password, which only the environment has.
        present = os.environ.get(name, "").strip()
        environment[name] = present if _without_credentials(present) == recorded else recorded
    return environment | {name: os.environ[name] for name in route.keys.keys() - set(changed_keys(route))}


def changed_keys(route: Route) -> list[str]:
    """The recorded keys that are missing from this process's environment, or are others there."""
    return [name for name, known in route.keys.items() if _fingerprint(os.environ.get(name, "")) != known]


def _matching(environment: Mapping[str, str], patterns: Iterable[str]) -> dict[str, str]:
    wanted = [pattern.upper() for pattern in patterns]
    return {
        name: value.strip()
        for name, value in environment.items()
        if value.strip() and any(fnmatchcase(name.upper(), pattern) for pattern in wanted)
    }


def _without_credentials(value: str) -> str:
    is_address = "://" in value or ":" in value.rpartition("@")[0]
    return bare_address(value) if is_address else value


def _fingerprint(key: str) -> str:
    """Enough to tell two keys apart, and too little to recover one."""
    return blake2b(key.strip().encode(errors="replace"), digest_size=4).hexdigest()
