"""The MCP server, through the SDK's real client."""

import asyncio
import json
import os
import re
import signal
import subprocess
from contextlib import suppress

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mcp import Client, StdioServerParameters

from benchmarks.listings import expand_listing
from tests.wherefix.program import CULPRIT, ISSUE, PROGRAM, SHOP, wherefix
from wherefix.mcp_server.replies import MIN_CHARS, bounded

TOOLS = ["locate", "search_vertex", "search_edge", "read", "list", "shortlist", "search_text", "check"]


class Agent:
    def __init__(self, client):
        self.client = client

    async def ask(self, tool, **arguments):
        reply = await self.client.call_tool(tool, arguments)
        assert not reply.is_error, reply.content
        return reply.content[0].text

    async def refusal(self, tool, **arguments):
        reply = await self.client.call_tool(tool, arguments)
        assert reply.is_error
        return reply.content[0].text


def converse(repo, conversation, *flags):
    async def connect():
        server = StdioServerParameters(
            command=PROGRAM[0], args=[*PROGRAM[1:], "mcp", *flags], cwd=repo.path, env=dict(os.environ)
        )
        async with Client(server, read_timeout_seconds=120) as client:
            await conversation(Agent(client))

    asyncio.run(connect())


def test_the_present_configuration_applies_to_every_tool(shop, tmp_path):
    (config := tmp_path / "mine.toml").write_text("exclude = 'docs/'")

    async def conversation(agent):
        assert "excluded by" in await agent.refusal("read", path="./docs/guide.md")
        assert CULPRIT in await agent.ask("search_text", text="apply_discount")
        config.write_text(f"exclude = '{CULPRIT}'")
        assert "Fill a cart" in await agent.ask("read", path="docs/guide.md")
        assert "excluded by" in await agent.refusal("read", path=CULPRIT)
        assert f"{CULPRIT}:" not in await agent.ask("search_text", text="apply_discount")
        assert "no file matches" in await agent.refusal("search_text", text="cart", include="shopp/")
        assert "no file matches" in await agent.refusal("search_vertex", name="Cart", include="shopp/")
        assert "no file matches" in await agent.ask("shortlist", issue=ISSUE, include="shopp/")
        config.unlink()
        assert "give --config a file" in await agent.refusal("locate", issue=ISSUE)

    converse(shop, conversation, "--config", str(config))


def test_an_agent_locates_browses_and_sees_its_edits(shop, cache_folder):
    async def conversation(agent):
        tools = (await agent.client.list_tools()).tools
        assert [tool.name for tool in tools] == TOOLS
        assert not any(cache_folder.iterdir()), "the handshake must not wait for an index"

        answer = await agent.ask("locate", issue=ISSUE, top=20)
        assert f"change set:\n  {CULPRIT}:1-4 function apply_discount" in answer
        assert '\n      3: raise ValueError("discount leaves nothing to pay")\n' in answer
        assert f"\n  {CULPRIT}" not in await agent.ask("locate", issue=ISSUE, exclude=["prices.py"])
        assert answer.startswith(f"Open {CULPRIT}:3 apply_discount\n")
        assert "'v9'" in await agent.refusal("locate", issue=ISSUE, since="v9")

        total = "shop/cart.py:8-9 method Cart.total"
        for name, how in [
            ("total", "exact"),
            ("Cart::total", "exact"),
            ("*.tot?l", "wildcard"),
            ("totl", "near"),
        ]:
            heading, *found = (await agent.ask("search_vertex", name=name)).split("\n")
            assert (heading.partition(";")[0], found) == (f"{how} matches: 1", [total])
        assert f"{CULPRIT}:1-4 function" in await agent.ask("search_vertex", name="applyDiscount")
        assert "module" in await agent.ask("search_vertex", name="cart.py")
        assert "no entity" in await agent.ask("search_vertex", name="total", include=["docs/"])

        async def edges(path, **arguments):
            return [
                line.strip()
                for line in (await agent.ask("search_edge", path=path, **arguments)).split("\n")[1:]
            ]

        callers = await edges(CULPRIT, name="apply_discount", edge_types=["UsedBy"], direction="out")
        assert callers == [f"is called by [UsedBy] {total} at line 9"]
        assert await edges("shop/cart.py", name="total", direction="in") == [
            "is a member of [HasMember] shop/cart.py:4-9 class Cart",
            f"calls [UsedBy] {CULPRIT}:1-4 function apply_discount",
        ]
        assert await edges("shop/cart.py", name="Cart", edge_types=["ExtendedBy"]) == [
            "is extended by [ExtendedBy] shop/cart.py:12-14 class GiftCart"
        ]
        [importer] = await edges(CULPRIT, edge_types=["ImportedBy"])
        assert importer.startswith("is imported by [ImportedBy] shop/cart.py:")
        assert await agent.ask("read", path=CULPRIT, start_line=2, end_line=2) == "2:     if percent >= 100:"
        assert expand_listing(await agent.ask("list")) == sorted(SHOP)

        shop.write({"shop/shipping.py": None, "shop/tax.py": "def levy_tax():\n\treturn '\x1b[2J'\n"})
        assert "shop/tax.py:1-2 function levy_tax" in await agent.ask("search_vertex", name="levy_tax")
        assert "shipping" not in await agent.ask("search_vertex", name="postage")
        assert await agent.ask("read", path="shop/tax.py", start_line=2) == "2: \treturn '\\x1b[2J'"

    converse(shop, conversation)


def test_an_agent_goes_from_an_issue_to_a_field_and_to_the_lines_that_use_it(shop):
    shop.write(
        {
            "shop/parcel.py": "class Parcel:\n    def __init__(self):\n        self.gross_grams = 0\n",
            "shop/scale.py": "def weigh(parcel):\n    pass\n    return parcel.gross_grams // 1000\n",
            "tests/test_scale.py": "gross_grams = 1\n",
        }
    )

    async def conversation(agent):
        assert "call shortlist" in await agent.ask("locate", issue="a parcel is off", include=None)
        shortlist = await agent.ask("shortlist", issue="a parcel is off", include="shop/")
        assert "self.gross_grams = 0" in shortlist
        assert "tests/" not in shortlist
        assert (await agent.ask("search_text", text="gross_grams")).split("\n") == [
            "3 lines in 3 files: 2 in code, 1 in tests",
            "code:",
            "shop/parcel.py:3 in Parcel.__init__: self.gross_grams = 0",
            "shop/scale.py:3 in weigh: return parcel.gross_grams // 1000",
            "tests:",
            "tests/test_scale.py:1 in <module>: gross_grams = 1",
        ]
        assert "shop/scale.py:3" in await agent.ask("search_text", text="//")
        totals, _, _, cut = (await agent.ask("search_text", text="gross_grams", limit=1)).split("\n")
        assert totals.startswith("3 lines in 3 files") and cut.startswith("[cut: ")
        assert "no searched file" in await agent.ask("search_text", text="net_grams")
        assert (await agent.ask("search_vertex", name="shop.cart.Cart")).endswith("class Cart")
        assert "no argument 'includes'" in await agent.refusal("search_text", text="x", includes=["shop/"])

    converse(shop, conversation)


def test_an_unused_argument_may_be_empty_and_a_list_may_be_one_string(shop):
    needed = {
        "locate": {"issue": ISSUE},
        "shortlist": {"issue": ISSUE},
        "search_text": {"text": "apply_discount"},
        "search_vertex": {"name": "total"},
        "search_edge": {"path": CULPRIT},
        "read": {"path": CULPRIT},
    }

    async def conversation(agent):
        for tool in (await agent.client.list_tools()).tools:
            given = needed.get(tool.name, {})
            plain = await agent.ask(tool.name, **given)
            for empty in ("", None, [""]):
                padded = dict.fromkeys(tool.input_schema["properties"], empty) | given
                assert await agent.ask(tool.name, **padded) == plain, (tool.name, empty)
        for tool, name, value in [
            ("search_edge", "edge_types", "ImportedBy"),
            ("locate", "exclude", "shop/cart.py"),
            ("locate", "changed", "shop/cart.py"),
        ]:
            replies = {
                await agent.ask(tool, **needed[tool], **{name: form})
                for form in (value, [value], json.dumps([value]))
            }
            assert len(replies) == 1 and await agent.ask(tool, **needed[tool]) not in replies
        assert "cannot search" in await agent.refusal("search_text", text="")

    converse(shop, conversation)


def test_a_long_call_reports_progress_and_stops_when_it_is_cancelled(shop, tmp_path, cache_folder):
    (config := tmp_path / "mine.toml").write_text("")

    def word_indexes():
        return [file for file in cache_folder.glob("*/*.index") if not file.name.startswith("survey")]

    async def conversation(agent):
        config.unlink()
        os.mkfifo(config)  # a call that reads it lasts until the test writes to it
        reports = asyncio.Queue()

        async def note(progress, total, message):
            reports.put_nowait(progress)

        call = asyncio.create_task(agent.client.call_tool("locate", {"issue": ISSUE}, progress_callback=note))
        assert await reports.get() < await reports.get()
        call.cancel()
        await asyncio.wait([call])
        await agent.refusal("list", unknown=1)  # by its reply, the server has heard the cancellation
        config.write_text("")
        await agent.ask("list")  # by its reply, the cancelled call has ended
        assert not word_indexes()

        config.unlink()
        config.write_text("")
        assert (await agent.ask("locate", issue=ISSUE)).startswith(f"Open {CULPRIT}:3")
        assert word_indexes()

    converse(shop, lambda agent: asyncio.wait_for(conversation(agent), 120), "--config", str(config))


def test_uses_are_found_counted_and_told_from_comments_and_tests(shop):
    inline_tests = "#[cfg(test)]\nmod tests {\n    fn fits(n: u8) { assert!(n < MAX_GRAMS); }\n}"
    shop.write(
        {
            "shop/limits.py": "# MAX_GRAMS is the law's.\nMAX_GRAMS = 9\nMAX_GRAMS_ABROAD = 2\n",
            "shop/scale.py": 'def weigh():\n    """Up to MAX_GRAMS."""\n    return MAX_GRAMS\n',
            "native/lib.rs": f"fn pack() {{}}\n{inline_tests}",
            "docs/limits.md": "# MAX_GRAMS\n",
        }
    )

    async def conversation(agent):
        _, *uses = (await agent.ask("search_edge", path="shop/limits.py", name="MAX_GRAMS")).split("\n")
        assert [line.partition(" in ")[0] for line in uses[1:]] == [
            *("code:", "shop/limits.py:2", "shop/scale.py:3"),
            *("tests:", "native/lib.rs:4"),
            *("comments:", "shop/limits.py:1", "shop/scale.py:2"),
            *("other files:", "docs/limits.md:1"),
        ]
        assert uses[0] == "6 lines in 4 files: 2 in code, 1 in tests, 2 in comments, 1 in other files"
        assert (await agent.ask("search_text", text="MAX_GRAMS")).startswith("7 lines in 4 files: 3 in code")
        assert "native/" not in await agent.ask("search_text", text="MAX_GRAMS", include="shop/")
        assert "call search_text" in await agent.ask("search_vertex", name="MAX_GRAMS_ABROAD")
        field = await agent.ask("search_edge", path="shop/cart.py", name="Cart.items")
        assert "shop/cart.py:9 in Cart.total: " in field

        function = {"path": CULPRIT, "name": "apply_discount"}
        heading, caller = (await agent.ask("search_edge", **function, direction="callers")).split("\n")
        assert heading.endswith("(callers: 1)") and "Cart.total" in caller
        assert "(callees: 0)" in await agent.ask(
            "search_edge", **function, edge_types="UsedBy", direction="in"
        )
        assert "apply_discount" in await agent.ask(
            "search_edge", path="shop/cart.py", name="total", direction="callees"
        )

    converse(shop, conversation)


def test_locate_lists_each_file_once_with_a_suspects_other_files_and_no_routine_notes(shop):
    shop.git("tag", "v1")
    shop.commit(
        "Refuse a full discount",
        {
            CULPRIT: (shop.path / CULPRIT).read_text().replace(">= 100", "> 99"),
            "shop/banner.py": "BANNER = 1\n",
            "shop/gone.py": "GONE = 1\n",
        },
    )
    shop.write({"shop/gone.py": None, "logo.png": b"\0\1"})

    async def conversation(agent):
        for arguments in ({"since": "v1"}, {"changed": "shop/cart.py"}):
            answer = await agent.ask("locate", issue=ISSUE, **arguments)
            listed = re.findall(r"(?m)^  ([\w/]+\.\w+)", answer)
            assert CULPRIT in listed and len(listed) == len(set(listed))
            assert not re.search("skipped|channel|--reranker", answer)
        answer = await agent.ask("locate", issue=ISSUE, since="v1")
        assert "Refuse a full discount\n  its other files: shop/banner.py\n" in f"{answer}\n"
        assert "skipped: 1 " in await agent.ask("locate", issue="zebra quagga")

    converse(shop, conversation)


def test_the_shortlist_is_the_prompt_of_the_command_line(shop):
    issue = f"{ISSUE}\n\tIt prints \x1b[2J too."

    async def conversation(agent):
        for flags, arguments in [([], {}), (["--reranker-tokens=700"], {"max_chars": 2100})]:
            prompt = wherefix("locate", "--format=prompt", *flags, stdin=issue.encode(), cwd=shop.path).stdout
            assert "prices.py" in prompt
            assert await agent.ask("shortlist", issue=issue, **arguments) == prompt

    converse(shop, conversation)


def test_replies_keep_to_their_budgets_and_to_the_repository(shop, tmp_path):
    (tmp_path / "outside.txt").write_text("private")
    (shop.path / "link.txt").symlink_to(tmp_path / "outside.txt")
    steps = "def tick():\n    pass\n" + "".join(f"def step_{n}():\n    tick()\n" for n in range(99))
    crowd = {f"crowd/member_{number}.py": "import steps" for number in range(99)}
    shop.write({".gitignore": ".env", ".env": "private", "steps.py": steps, **crowd})

    async def conversation(agent):
        for tool, arguments in [
            ("locate", {"issue": ISSUE}),
            ("search_vertex", {"name": "step_*", "limit": 99}),
            ("search_edge", {"path": "steps.py"}),
            ("list", {}),
            ("read", {"path": "steps.py"}),
        ]:
            reply = await agent.ask(tool, max_chars=MIN_CHARS, **arguments)
            assert len(reply) <= MIN_CHARS
            assert reply.split("\n")[-1].startswith("[cut: ")
        assert reply.endswith(f"start_line {len(reply.splitlines())}]")
        assert "20 of 99 shown" in await agent.ask("search_vertex", name="step_*")
        assert (await agent.ask("search_edge", path="steps.py", name="tick")).count("is called by") == 99
        assert (await agent.ask("search_edge", path="steps.py", edge_types=["ImportedBy"])).count(
            "crowd/"
        ) == 99

        for path, reason in [
            ("../outside.txt", "outside the repository"),
            (str(tmp_path / "outside.txt"), "outside the repository"),
            ("link.txt", "symbolic link"),
            (".env", "no such file"),
            (".git/config", "no such file"),
        ]:
            assert reason in await agent.refusal("read", path=path)
        assert "no lines 90 to 90 in" in await agent.refusal("read", path=CULPRIT, start_line=90)
        assert "outside the repository" in await agent.refusal("list", path="..")
        assert "defines no 'absent'" in await agent.refusal("search_edge", path=CULPRIT, name="absent")
        assert "not indexed (symbolic link)" in await agent.refusal("search_edge", path="link.txt")
        assert "empty" in await agent.refusal("locate", issue=" ")
        assert (await agent.refusal("list", max_chars=10**9)).startswith("bad argument of list: max_chars: ")
        assert await agent.refusal("search_edge") == "bad argument of search_edge: path: Field required"
        assert "1: def apply_discount" in await agent.ask("read", path=str(shop.path / CULPRIT))

    converse(shop, conversation)


@pytest.mark.parametrize(("ending", "executor"), [("stdin closes", "ray"), ("SIGTERM", "local")])
def test_stdout_holds_the_protocol_alone_and_the_server_ends_with_its_workers(shared_shop, ending, executor):
    hello = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "test", "version": "1"},
    }
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "locate", "arguments": {"issue": ISSUE}}},
    ]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    command = [*PROGRAM, "mcp", "--executor", executor, "--workers", "1"]
    with subprocess.Popen(command, cwd=shared_shop, text=True, **pipes) as server:
        for message in messages:
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
            if "id" in message:
                reply = json.loads(server.stdout.readline())
                assert reply["id"] == message["id"]
        assert CULPRIT in reply["result"]["content"][0]["text"]
        workers = psutil.Process(server.pid).children(recursive=True)
        assert bool(workers) == (executor == "ray")
        if ending == "SIGTERM":
            server.terminate()
        else:
            server.stdin.close()
        assert server.wait(60) == (128 + signal.SIGTERM if ending == "SIGTERM" else 0)
        assert (server.stdout.read(), server.stderr.read()) == ("", "")
    assert not any(map(is_alive, workers))


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


@given(st.lists(st.text(max_size=400), max_size=20), st.integers(MIN_CHARS, 2000), st.booleans())
def test_a_reply_never_exceeds_its_budget(lines, budget, cut):
    reply = bounded(lines, budget, lambda shown: f"{shown} shown", cut)
    assert len(reply) <= budget
    assert "\x1b" not in reply
