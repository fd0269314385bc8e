"""Links in a note's body: `[[name]]`, and Markdown links to other notes. Code is not searched."""

import posixpath
import re
from urllib.parse import unquote

from kb.notes import markdown

WIKI_LINK = re.compile(r"\[\[([^\[\]|#\n]{1,200})(?:[|#][^\[\]\n]{0,200})?\]\]")


def links_in(path: str, body: str) -> list[str]:
    """Names for wiki links, and paths from the repository's root for Markdown links."""
    if "[[" not in body and ".md" not in body.partition("](")[2]:
        return []
    found = []
    for token in markdown.inline_tokens(body):
        if token.type == "text":
            found += [name.strip() for name in WIKI_LINK.findall(token.content)]
        elif token.type == "link_open":
            address = unquote(str(token.attrs["href"]).partition("#")[0])
            if address.endswith(".md") and ":" not in address and not address.startswith("/"):
                found.append(posixpath.normpath(posixpath.join(posixpath.dirname(path), address)))
    return found
