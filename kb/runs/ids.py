"""Ids and hashes that come out the same in every process."""

# It is hashlib's own, and hashlib would load OpenSSL in every hook.
from _blake2 import blake2b


def _digest(*parts: object) -> bytes:
    return blake2b("\0".join(map(str, parts)).encode(errors="replace"), digest_size=8).digest()


def run_id(*parts: object) -> str:
    """Ids end up in Git history, so `parts` holds no unredacted text that could be guessed from one."""
    return _digest(*parts)[:6].hex()


def key_of(*parts: object) -> int:
    """A hash that fits an SQLite integer."""
    return int.from_bytes(_digest(*parts), signed=True)
