"""The official Python client links by discovery alone and runs the main job. Usage: URL."""

import asyncio
import subprocess
import sys
from pathlib import Path
from urllib.parse import parse_qsl

import httpx2
from mcp import ClientSession
from mcp.client.auth import OAuthClientProvider
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.auth import AuthorizationCodeResult, OAuthClientMetadata


class Browser:
    """The client's token storage, and the adult who consents."""

    tokens = client = back = None

    async def get_tokens(self):
        return self.tokens

    async def set_tokens(self, tokens):
        self.tokens = tokens

    async def get_client_info(self):
        return self.client

    async def set_client_info(self, client):
        self.client = client

    async def visit(self, url):
        command = ["node", Path(__file__).with_name("browser.mjs"), url]
        self.back = await asyncio.to_thread(subprocess.check_output, command, text=True)

    async def returned(self):
        return AuthorizationCodeResult(**dict(parse_qsl(self.back.strip())))


async def main(url):
    browser = Browser()
    metadata = OAuthClientMetadata(client_name="Python peer", redirect_uris=["http://127.0.0.1:1/back"])
    auth = OAuthClientProvider(url, metadata, browser, browser.visit, browser.returned)
    async with (
        httpx2.AsyncClient(auth=auth, trust_env=False) as http,
        streamable_http_client(url, http_client=http) as (read, write),
        ClientSession(read, write) as session,
    ):
        await session.initialize()
        preview = (await session.call_tool("restock_for_meals", {"dry_run": True})).structured_content
        assert len(preview["added"]) == 6
        done = await session.call_tool("restock_for_meals", {"expected_token": preview["previewToken"]})
        assert done.structured_content["changes"] == preview["changes"]


asyncio.run(main(sys.argv[1]))
