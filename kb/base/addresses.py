"""Addresses of services, in the form in which kb stores and compares them."""


def bare_address(url: str) -> str:
    """An address without the login, query and last slash that it may have."""
    scheme, separator, rest = url.strip().partition("?")[0].partition("#")[0].rpartition("://")
    host, slash, path = rest.partition("/")
    return f"{scheme}{separator}{host.rpartition('@')[2].lower()}{slash}{path}".rstrip("/")
