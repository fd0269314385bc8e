import asyncio
import os
import sys

import pytest
from mcp import Client, StdioServerParameters
from mcp.types import Implementation


@pytest.fixture
def talk(repo, project):
    """Runs a conversation between the SDK's client and a `kb mcp` process in the project."""

    def run(conversation, arguments=("-m", "kb", "mcp"), **options):
        server = StdioServerParameters(
            command=sys.executable, args=list(arguments), env=dict(os.environ), cwd=project
        )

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
