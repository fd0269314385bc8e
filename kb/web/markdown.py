"""A note's body as HTML that fetches nothing and runs nothing, with what Markdown would hide left in view."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markupsafe import Markup, escape

from kb import WIKI_LINK
from kb.base.display import printable

LONGEST_RENDERED = 40_000
"""Longer text is shown as it is written, which is quick at any length."""
_MOST_CELLS = 200_000
_EXTERNAL = re.compile(r"https?://|mailto:", re.IGNORECASE)
Resolver = Callable[[str], str | None]
"""The page's address for a link to a note, as it is written; None where there is no such note."""


def rendered(body: str, resolve: Resolver = lambda _: None) -> Markup:
    text = printable(body)
    # A table has a cell for each of its columns on each of its lines, written or not.
    if len(text) > LONGEST_RENDERED or text.count("|") * text.count("\n") > _MOST_CELLS:
        return Markup("<pre>%s</pre>") % text
    environment = {"resolve": resolve}
    tokens = _parser().parse(text, environment)
    levels = sorted({token.tag for token in tokens if token.type == "heading_open"})
    below_the_title = {tag: f"h{min(level, 6)}" for level, tag in enumerate(levels, 2)}
    for token in tokens:
        token.tag = below_the_title.get(token.tag, token.tag)
        # The content security policy allows no inline style.
        if alignment := token.attrs.pop("style", None):
            token.attrs["class"] = str(alignment).replace("text-align:", "align-")
    return Markup(_parser().renderer.render(tokens, _parser().options, environment))


class _Renderer(RendererHTML):
    def text(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        text, html, at = tokens[idx].content, Markup(), 0
        for found in WIKI_LINK.finditer(text) if "link" not in env else ():
            if address := env["resolve"](found[1].strip()):
                html += text[at : found.start()] + Markup('<a href="%s">%s</a>') % (address, found[0][2:-2])
                at = found.end()
        return str(html + text[at:])

    def link_open(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        env["link"] = link = tokens[idx]
        target = str(link.attrs["href"])
        if _EXTERNAL.match(target):
            return f'<a href="{escape(target)}" target="_blank" rel="noopener noreferrer">'
        address = env["resolve"](target)
        return f'<a href="{escape(address)}">' if address else "<a>"

    def link_close(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        link = env.pop("link", None)
        return "</a>" + (_destination(link, "href") if link and link.markup != "autolink" else "")

    def image(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        image = tokens[idx]
        return f'<span class="image">Image: {escape(image.content)}</span>{_destination(image, "src")}'


def _destination(token: Token, key: str) -> str:
    """An agent reads a link's address and title, so the person sees them too."""
    shown = f"{token.attrs[key]} {token.attrs.get('title', '')}".strip()
    return f' <span class="destination">({escape(printable(shown))})</span>'


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("js-default", {"maxNesting": 20}, renderer_cls=_Renderer)
    # An entity can spell a hidden character, and a link definition is text that would not be shown.
    return parser.disable(["entity", "reference"])
