"""`citewell mcp` with the SDK's own client."""

import asyncio
import json
import os
import subprocess
import sys

import pytest
from conftest import EXAMPLES
from mcp import Client, StdioServerParameters


@pytest.mark.slow
def test_an_assistant_asks_searches_and_verifies(home):
    async def session():
        arguments = ["-m", "citewell", "mcp", "--docs", str(EXAMPLES)]
        async with Client(
            StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
        ) as client:
            tools = (await client.list_tools()).tools
            assert [tool.name for tool in tools if tool.output_schema] == ["ask", "search", "verify"]

            async def result(tool, **given):
                return (await client.call_tool(tool, given)).structured_content

            answer = await result("ask", question="How long is the notice period?", max_error=0.2)
            assert (answer["text"], answer["max_error"]) == ("30 days", 0.2)
            assert answer["claims"][0]["citations"][0]["quote"] == "The notice period is 30 days."
            assert (await result("ask", question="Who is the king of Spain?"))["status"] == "no_answer"
            found = await result("search", query="price", k=2, sources="plans.md")
            assert [passage["source"] for passage in found["passages"]] == ["plans.md"] * 2
            assert (await result("verify", text="The notice period is 30 days."))["supported"]
            # A context is text, even where it spells a file's path.
            path = str(EXAMPLES / "handbook.md")
            verdict = await result("verify", text="The notice period is 30 days.", context=path)
            assert [claim["label"] for claim in verdict["claims"]] == ["not_found"]

            # It is text too where it spells JSON, unless that is a list of texts.
            record = '{"terms":  "The notice period is 30 days."}'
            for context in record, f"[{record}]", '["The notice period is 30 days."]':
                verdict = await result("verify", text="The notice period is 30 days.", context=context)
                assert verdict["claims"][0]["citations"][0]["quote"] in context
            for context in "null", "[]", "[1, 2]":
                assert not (await result("verify", text="The notice period is 30 days.", context=context))["supported"]

            failed = await client.call_tool("ask", {"question": "Why?", "sources": "none.md"})
            assert failed.is_error
            assert "No document matches none.md" in failed.content[0].text

    asyncio.run(session())


@pytest.mark.slow
def test_a_file_that_changes_meanwhile_is_read_again(write):
    async def session():
        arguments = ["-m", "citewell", "mcp", "--docs", str(write({"terms.txt": "The notice period is 30 days."}))]
        started = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
        async with Client(started) as client:
            asked = {"question": "How long is the notice period?"}
            before = (await client.call_tool("ask", asked)).structured_content["text"]
            write({"terms.txt": "The notice period is 120 days."})
            return before, (await client.call_tool("ask", asked)).structured_content["text"]

    assert asyncio.run(session()) == ("30 days", "120 days")


@pytest.mark.slow
@pytest.mark.parametrize("is_asked", [False, True])
def test_it_ends_when_stdin_closes_during_an_ingest(write, is_asked):
    lines = [f"Rule {n} says that parcel {n} takes {n} days to arrive at its depot." for n in range(2000)]
    folder = write({f"{n}.txt": f"Book {n}\n\n" + "\n\n".join(lines).replace("Rule", f"Rule {n}") for n in range(100)})
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    command = [sys.executable, "-m", "citewell", "mcp", "--docs", folder]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def send(method, **more):
            print(json.dumps({"jsonrpc": "2.0", "method": method, **more}), file=process.stdin, flush=True)

        try:
            send("initialize", id=1, params=hello)
            assert "result" in json.loads(process.stdout.readline())
            send("notifications/initialized")
            if is_asked:
                send("tools/call", id=2, params={"name": "search", "arguments": {"query": "parcel"}})
            send("ping", id=3)
            assert json.loads(process.stdout.readline())["id"] == 3
            process.stdin.close()
            assert process.wait(20) == 0
        finally:
            process.kill()
