"""No credential in a file, a commit's subject or an issue reaches any output, prompt or MCP reply."""

import html
import json
import random
import re
from contextlib import closing
from typing import get_args

import msgspec
import pytest
from msgspec import structs

from coordinator.ranking.fusion.model import shipped_weights
from coordinator.session import Coordinator
from coordinator.settings import Question, Settings
from domain_workers.linear import Model
from tests.credentials import Credential, leaks, one_line, private_key
from tests.model_server import choosing, completion, prompt_of, serving
from tests.wherefix.program import SHOP, wherefix
from tests.wherefix.test_mcp import converse
from wherefix.explanation import explain_file, render_explanation
from wherefix.render import Format, render
from wherefix.render.screen import plain
from wherefix.render.terminal import screen

MASKED = "********"


def plant(repo, seed):
    """Return an issue about the lines that hold credentials, and all that were planted."""
    chance, planted = random.Random(seed), []

    def secret(make=one_line):
        planted.append(make(chance))
        return planted[-1].text

    def key_file():
        return secret(lambda chance: private_key(chance, "as it is")).encode()

    def connect():
        return (
            f'def connect_gateway():\n    gateway_login = """{secret()}"""\n    return gateway_login\n\n\n'
            f"def sign_gateway():\n    return '''gateway signature\n{secret(private_key)}'''\n"
        ).encode()

    formless = Credential("correct-horse-battery", ["correct-horse-battery"])
    address = Credential("ann.private@home.example", ["ann.private@home"])
    planted += [formless, address]
    repo.commit("Open the shop", SHOP | {"shop/gateway.py": connect(), "gateway_key": key_file()})
    repo.git("tag", "v1")
    for number in range(21):  # fewer commits give no evidence
        padding = "and so on " * chance.randrange(18)  # subjects are cut, which must not disguise a token
        subject = f"Fix the gateway login for {address.text} {padding}{secret()}"
        repo.commit(subject, {"shop/gateway.py": connect() + b"# %d\n" % number})
    repo.write(
        {
            ".env": f"GATEWAY_LOGIN={formless.text}\n",
            ".env.example": f"GATEWAY_LOGIN=\nGATEWAY_URL={secret()}\n",
            "docs/gateway.md": f"# Gateway login {secret()}\n\nconnect_gateway takes {secret()}\n".encode(),
        }
    )
    issue = (
        f"Gateway login fails with {secret()}\n\n`connect_gateway` and `sign_gateway` ignore GATEWAY_LOGIN.\n"
        f'It says "login refused for {secret()}".\n\n```\n{secret(private_key)}\n```\n\n'
        'Traceback (most recent call last):\n  File "/srv/shop/gateway.py", line 2, in connect_gateway\n'
        f"    login({secret()!r})\nValueError: bad login {secret()}\n"
    )
    return issue, planted


def assert_clean(outputs, planted):
    for name, text in outputs.items():
        spelled_out = html.unescape(re.sub(r"(?<!&)#(\d+);", r"&#\1;", text))  # HTML's and Mermaid's escapes
        assert not leaks(spelled_out, planted), name


@pytest.mark.parametrize("seed", range(6))
def test_no_format_and_no_prompt_holds_one(repo, seed):
    issue, planted = plant(repo, seed)
    exported = json.dumps({"title": issue.partition("\n")[0], "body": issue.partition("\n")[2]})
    asked = Question(issue=exported if seed % 2 else issue, explain="shop/gateway.py", shortlist_tokens=6000)
    questions = [asked, structs.replace(asked, since="v1"), structs.replace(asked, issue="", diff_base="v1")]
    with closing(Coordinator(Settings(executor="local"))) as coordinator:
        answers = [coordinator.locate(repo.path, question) for question in questions]
    for answer in answers:
        outputs = {form: render(answer.result, form, repo.path, answer.snapshot) for form in get_args(Format)}
        outputs["verbose"] = plain(screen(answer.result, verbose=True))
        outputs["prompt"] = answer.shortlist.prompt
        outputs["explain"] = render_explanation(explain_file("shop/gateway.py", answer, asked), "json")
        assert_clean(outputs, planted)

    # The places that held them are shown, or this would prove nothing.
    result = answers[0].result
    assert MASKED in result.title and MASKED in result.suspect_commits[0].subject
    assert any(MASKED in line.text for entity in result.entities for line in entity.statements)
    assert any(MASKED in entity.name for entity in result.entities)
    assert re.search(r"PRIVATE KEY-----.*\*{8}", answers[0].shortlist.prompt, re.DOTALL)
    assert ".env.example" in answers[0].ranking
    assert {(one.path, one.reason) for one in result.skipped} == {
        (".env", "holds credentials"),
        ("gateway_key", "holds credentials"),
    }


def test_no_model_server_and_no_backlog_gets_one(repo, tmp_path):
    issue, planted = plant(repo, 6)
    vague = f"The gateway or the postage\n\n`connect_gateway`, `postage` or `total`: {planted[-1].text}"
    # A model is asked only in doubt, which must not hang on the shipped weights.
    unsure = structs.replace(shipped_weights(), confidence=Model({}), on_topic=None)
    (weights := tmp_path / "unsure.json").write_bytes(msgspec.json.encode(unsure))
    with serving(lambda request: completion(choosing(request, "shop/gateway.py"))) as server:
        flags = "--reranker", f"{server.url}/v1", "--reranker-model", "any", "--weights", weights
        outputs = {"answer": wherefix("locate", "--text", vague, *flags, cwd=repo.path).stdout}
    [outputs["request"]] = map(prompt_of, server.requests)
    backlog = json.dumps([{"number": 1, "title": issue.partition("\n")[0], "body": issue}]).encode()
    for form in ("text", "json", "csv", "markdown", "html"):
        done = wherefix("triage", "-", "--format", form, stdin=backlog, cwd=repo.path)
        outputs[form] = done.stdout + done.stderr
    assert_clean(outputs, planted)
    assert all(MASKED in outputs[name] for name in ("request", "text", "csv"))


def test_no_mcp_reply_holds_one(repo):
    issue, planted = plant(repo, 7)

    async def conversation(agent):
        replies = {
            "locate": await agent.ask("locate", issue=issue, since="v1"),
            "shortlist": await agent.ask("shortlist", issue=issue),
            "text": await agent.ask("search_text", text="gateway"),
            "vertex": await agent.ask("search_vertex", name="*gateway*"),
            "edge": await agent.ask("search_edge", path="docs/gateway.md"),
            "code": await agent.ask("read", path="shop/gateway.py"),
            "template": await agent.ask("read", path=".env.example"),
        }
        assert all(MASKED in reply for reply in replies.values())
        for path in (".env", "gateway_key"):
            assert "holds credentials" in await agent.refusal("read", path=path)
        replies["middle of a key"] = await agent.ask("read", path="shop/gateway.py", start_line=8)
        assert_clean(replies, planted)

    converse(repo, conversation)
