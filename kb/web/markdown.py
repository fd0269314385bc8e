"""A note's body as HTML that fetches nothing and runs nothing, with what Markdown would hide left in view."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markupsafe import Markup, escape

from kb.base.display import printable

LONGEST_RENDERED = 40_000
"""Longer text is shown as it is written, which is quick at any length."""
_MOST_CELLS = 200_000
_EXTERNAL = re.compile(r"https?://|mailto:", re.IGNORECASE)
_WIKI_LINK = re.compile(r"\[\[(?P<target>[^\[\]|\n]{1,400})(?:\|(?P<label>[^\[\]\n]{0,200}))?\]\]")
Resolver = Callable[[str], str | None]
"""The address for a link to a note, as it is written. Empty for this note, and None where there is none."""


def rendered(body: str, resolve: Resolver = lambda _: None) -> Markup:
    text = printable(body)
    # A table has a cell for each of its columns on each of its lines, written or not.
    if len(text) > LONGEST_RENDERED or text.count("|") * text.count("\n") > _MOST_CELLS:
        return Markup("<pre>%s</pre>") % text
    environment = {"resolve": resolve}
    tokens = _parser().parse(text, environment)
    levels = sorted({token.tag for token in tokens if token.type == "heading_open"})
    below_the_title = {tag: f"h{min(level, 6)}" for level, tag in enumerate(levels, 2)}
    _name_headings(tokens)
    for token in tokens:
        token.tag = below_the_title.get(token.tag, token.tag)
        # The content security policy allows no inline style.
        if alignment := token.attrs.pop("style", None):
            token.attrs["class"] = str(alignment).replace("text-align:", "align-")
    return Markup(_parser().renderer.render(tokens, _parser().options, environment))


def _name_headings(tokens: Sequence[Token]) -> None:
    """As on GitHub, a heading that is used again gets a number."""
    used: Counter[str] = Counter()
    for opening, inline in pairwise(tokens):
        if opening.type == "heading_open":
            name = _anchor("".join(child.content for child in inline.children or ()))
            opening.attrs["id"] = f"{name}-{used[name]}" if used[name] else name
            used[name] += 1


def _anchor(heading: str) -> str:
    """The prefix keeps a note from taking an id of the page's own."""
    return "h-" + re.sub(r"[^\w -]", "", heading.strip().lower()).replace(" ", "-")


def _address(target: str, resolve: Resolver) -> str | None:
    note, _, heading = target.partition("#")
    page = resolve(note.strip()) if note.strip() else ""
    if page is None:
        return None
    return f"{page}#{_anchor(unquote(heading))}" if heading else page


class _Renderer(RendererHTML):
    def text(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        text, html, at = tokens[idx].content, Markup(), 0
        for found in _WIKI_LINK.finditer(text) if "link" not in env else ():
            if address := _address(found["target"], env["resolve"]):
                link = Markup('<a href="%s">%s</a>') % (address, found["label"] or found["target"])
                if found["label"]:
                    link += Markup(' <span class="destination">(%s)</span>') % found["target"]
                html += text[at : found.start()] + link
                at = found.end()
        return str(html + text[at:])

    def table_open(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        return '<div class="scrolls" tabindex="0"><table>'

    def table_close(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        return "</table></div>"

    def link_open(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        env["link"] = link = tokens[idx]
        target = str(link.attrs["href"])
        if _EXTERNAL.match(target):
            return f'<a href="{escape(target)}" target="_blank" rel="noopener noreferrer">'
        address = _address(target, env["resolve"])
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
