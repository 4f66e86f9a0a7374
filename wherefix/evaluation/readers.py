"""A reader of your own: the prompts of the disagreements as a file, and a file of its replies."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from coordinator.batch import Consulted
from coordinator.ranking.rerank.backend import ModelFailed
from coordinator.ranking.rerank.call import FAILED
from coordinator.ranking.rerank.prompt import Prompted
from io_bounded.errors import WherefixError
from wherefix.evaluation import Reporter
from wherefix.evaluation.json_lines import Row, encode_row, read_rows


class Prompt(Row, frozen=True):
    prompt: str
    schema: dict[str, Any]


class Reply(Row, frozen=True):
    reply: str | dict[str, Any]


def prompt_lines(questions: Mapping[str, Prompted]) -> Iterator[str]:
    return (encode_row(Prompt(name, own.prompt, own.schema)) for name, own in questions.items())


def read_replies(path: Path, reporter: Reporter) -> dict[str, str]:
    lines, problems = read_rows(path, Reply)
    for problem in problems:
        reporter.complain(problem.told(path))
    if not lines:
        raise WherefixError(f"{str(path)!r} holds no reply: give a line with instance_id and reply for each")
    replies = {line.row.instance_id: line.row.reply for line in lines}
    return {name: reply if isinstance(reply, str) else json.dumps(reply) for name, reply in replies.items()}


def consulted(question: Prompted, reply: str | None) -> Consulted:
    try:
        return Consulted(
            f"{FAILED}: the file has no reply to it" if reply is None else question.read(reply), 0
        )
    except ModelFailed as error:
        return Consulted(f"{FAILED}: {error}", 0)
