"""`satchel mcp`: the agent's tools for any MCP client, over stdio, as the profile's owner."""

import asyncio
import json
import signal
from argparse import Namespace
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from satchel import __version__
from satchel.models import new_id
from satchel_hermes.commands.arguments import Subparsers, command, memory_of
from satchel_hermes.hermes.tool_schemas import Schema
from satchel_hermes.hermes.tools import Tools
from satchel_hermes.memory import Guard
from satchel_hermes.spaces import MCP_SESSION, OWNER
from satchel_hermes.terminal.output import is_interactive, tell

if TYPE_CHECKING:
    from mcp.server.lowlevel import Server

_INSTRUCTIONS = (
    "The user's long-term memory, shared with their other agents. Nothing is recalled or saved unless you call a tool: "
    "look things up before asking the user to repeat them, and store what will matter in later conversations."
)
_READ_ONLY = {"satchel_recall", "satchel_knowledge", "satchel_profile", "satchel_meeting_recall"}
_FLUSH_SECONDS = 5


def register(subparsers: Subparsers) -> None:
    summary = "Serve the memory tools to another agent, by MCP over stdio."
    command(subparsers, "mcp", _run, summary, "mcp", "--profile work mcp")


def _run(options: Namespace) -> int:
    memory = memory_of(options)
    session = MCP_SESSION + new_id()

    def tools() -> Tools:
        return Tools(memory, memory.access.visible_to(OWNER, session), session)

    server = _server(tools, memory.guard)
    memory.worker.wake()
    with memory.guard("recall"):
        memory.connection.warm_up()
    # Python's own handler would wait for the thread that reads stdin, so for ever. Every write is on disk already.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if is_interactive():
        tell("This waits for an MCP client: give `satchel mcp` to your other agent as its command. Ctrl+C stops it.")
    try:
        asyncio.run(_serve(server))
    finally:
        with memory.guard("write"):  # Not by the worker, which may be waiting out an earlier failure.
            memory.delivery.deliver(patience=_FLUSH_SECONDS, send_seconds=_FLUSH_SECONDS)
    return 0


async def _serve(server: "Server") -> None:
    from mcp.server.stdio import stdio_server

    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


def _server(tools: Callable[[], Tools], guard: Guard) -> "Server":
    """`tools` is called for each request, so that a change of settings reaches a running server."""
    from mcp import types
    from mcp.server.lowlevel import Server

    def call(name: str, arguments: dict[str, Any]) -> str:
        with guard("internal"):
            return tools().call(name, arguments)
        return json.dumps({"error": "Satchel could not run the tool. `satchel status` says why."})

    async def list_tools(*_: object) -> types.ListToolsResult:
        return types.ListToolsResult.model_validate({"tools": [*map(_definition, tools().schemas())]})

    async def call_tool(name: str, arguments: dict[str, Any] | None) -> types.CallToolResult:
        text = await asyncio.to_thread(call, name, arguments or {})
        result = {"content": [{"type": "text", "text": text}], "isError": "error" in json.loads(text)}
        return types.CallToolResult.model_validate(result)

    about: dict[str, Any] = {"name": "satchel", "version": __version__, "instructions": _INSTRUCTIONS}
    if not hasattr(Server, "call_tool"):
        return Server(**about, on_list_tools=list_tools, on_call_tool=lambda _, it: call_tool(it.name, it.arguments))
    server: Any = Server(**about)  # Version 1 of the SDK, which Hermes pins, takes its handlers by decorator.
    server.list_tools()(list_tools)
    server.call_tool(validate_input=False)(call_tool)
    return server  # type: ignore[no-any-return]


def _definition(schema: Schema) -> dict[str, Any]:
    name = schema["name"]
    hints = {"readOnlyHint": name in _READ_ONLY, "destructiveHint": name in ("satchel_update", "satchel_forget")}
    return {
        "name": name,
        "description": schema["description"],
        "inputSchema": schema["parameters"],
        "annotations": hints,
    }
