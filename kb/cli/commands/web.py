import sys
from contextlib import suppress
from functools import partial
from importlib.util import find_spec

import click

from kb import KbError, KnowledgeBase
from kb.cli.invocation import invocation
from kb.cli.terminal import out, say
from kb.web import access as web_access
from kb.web import app, server


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="By default, a free one.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def command(port: int, no_browser: bool) -> None:
    """Decide candidates in a browser, and look through notes, history, reviews and stats.

    The page listens on 127.0.0.1 only, and needs the token in the address that is printed. Ctrl-C stops it.

    \b
    kb web
    kb web --port 8080 --no-browser
    """
    if missing := [name for name in ("starlette", "jinja2", "uvicorn") if not find_spec(name)]:
        raise KbError(
            f"`kb web` needs the `web` extra, and {missing[0]} is not installed. "
            'Install it with `pip install ".[web]"` in kb\'s folder, or use `kb inbox`.'
        )
    chosen = invocation()
    # The button is the answer: the diff is on screen, and only that version is accepted.
    open_knowledge = partial(KnowledgeBase, chosen.repository, approve=lambda _: True)
    # Where there is no such repository or project, say so here and not on the page.
    with open_knowledge(project=chosen.project) as opened:
        access = web_access.Access(opened.place.project if chosen.project else "")
    serving = server.server_for(app.application(access, open_knowledge))
    with server.listen(port) as listener, suppress(KeyboardInterrupt):
        origin = f"http://{server.HOST}:{listener.getsockname()[1]}"
        out(origin + access.first_address)
        say("Whoever has this address can decide your candidates. Ctrl-C stops the page.")
        if not no_browser and sys.stdout.isatty() and server.can_open_browser():
            server.open_browser(origin + access.single_use_address())
        serving.run([listener])
