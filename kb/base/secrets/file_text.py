"""The text in a file of any kind, in which secrets can be looked for."""

import codecs
import re

# What `strings` prints: runs of printable characters, of one byte each or of two.
_STRING = rb"[\t -~]{8,}|(?:[ -~]\0){8,}"


def text_in(content: bytes) -> str:
    """Of a binary file, such as a database or a tar archive, its readable strings, one to a line."""
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return content.decode("utf-16", errors="replace")
    if b"\0" in content:
        return b"\n".join(re.findall(_STRING, content)).replace(b"\0", b"").decode()
    return content.decode(errors="replace")
