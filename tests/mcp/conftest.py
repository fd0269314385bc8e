import asyncio
import os
import sys

import pytest
from mcp import Client, StdioServerParameters
from mcp.types import Implementation

from kb import KnowledgeBase
from kb.mcp.server import Tools, server_with


@pytest.fixture
def talk(repo, project, monkeypatch):
    """Runs a conversation between the SDK's client and kb's server in the project.

    The server runs in this process, as loading the SDK takes a second, unless `own_process` asks for `kb mcp`.
    """
    monkeypatch.chdir(project)

    def run(conversation, own_process=False, **options):
        if own_process:
            server = StdioServerParameters(
                command=sys.executable, args=["-m", "kb", "mcp"], env=dict(os.environ), cwd=project
            )
        else:
            server = server_with(Tools(KnowledgeBase))

        async def connected():
            async with Client(
                server, client_info=Implementation(name="atlas", version="1"), **options
            ) as client:

                async def call(tool, fails=False, **given):
                    result = await client.call_tool(tool, given)
                    assert result.is_error == fails, result.content
                    return result.content[0].text

                call.client = client
                return await conversation(call)

        return asyncio.run(connected())

    return run
