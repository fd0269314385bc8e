from functools import partial
from importlib.util import find_spec

import click

from kb import KbError, KnowledgeBase
from kb.cli.invocation import invocation
from kb.mcp import server


@click.command()
def command() -> None:
    """Serve the notes of the working directory's project to an agent, over MCP on stdin and stdout.

    The agent can search, read, load a skill and suggest a lesson. It cannot accept one.

    \b
    claude mcp add --scope user kb -- kb mcp
    """
    if not (find_spec("mcp") and find_spec("mcp.server.mcpserver")):
        raise KbError(
            "`kb mcp` needs the `mcp` extra, with version 2 of the MCP SDK. "
            'Install it with `pip install ".[mcp]"` in kb\'s folder.'
        )
    # With no approver, so that not even --yes can accept anything.
    open_knowledge = partial(KnowledgeBase, invocation().repository, project=invocation().project)
    open_knowledge().close()
    server.serve(open_knowledge)
