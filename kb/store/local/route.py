"""Where a model's requests go and on which login, as recorded when the model was chosen."""

from dataclasses import dataclass, field
from typing import Literal

Login = Literal["subscription", "metered", "free", "unknown", "none"]


@dataclass(frozen=True)
class Route:
    variables: dict[str, str] = field(default_factory=dict)
    """Addresses, proxies and folders, without any credentials."""
    keys: dict[str, str] = field(default_factory=dict)
    """A fingerprint of each variable that holds a secret. The secret itself is never stored."""
    folder: str = ""
    """A client's configuration folder. This and the rest come from the client's own settings."""
    gateway: str = ""
    """Empty for the provider's own address."""
    provider: str = ""
    login: Login = "none"
