"""When the reranker is asked, what it is shown, and what its reply can do."""

import json
from contextlib import closing
from threading import Barrier
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import structs

from coordinator.batch import Job, locate_all
from coordinator.cluster.executors import WorkerLost
from coordinator.ranking.rerank import BACKENDS
from coordinator.ranking.rerank.backend import Backend, ModelFailed
from coordinator.ranking.rerank.prompt import Shortlist
from coordinator.ranking.rerank.trust import save_trust, saved_trust, trust_file
from coordinator.session import Coordinator
from coordinator.settings import Question, Settings, Trust
from domain_workers.channels import CHANNELS
from domain_workers.protocol import EntityId
from io_bounded.errors import WherefixError
from tests.model_server import choosing, completion, prompt_of, serving
from tests.repos import Repo

TWINS = [f"shop/twin_{letter}.py" for letter in "abcdefghijklmnopq"]
VAGUE = Question(issue="the parcel weight is rounded", top=30)
# A single channel cannot agree with another, and it cannot tell the twins apart.
ONE_CHANNEL = Settings(executor="local", without=tuple(set(CHANNELS.names()) - {"lexical"}))
TWIN = "def weigh(parcel):\n" + "    weight = rounded(parcel)\n" * 200 + "def pack(box):\n    return box\n"
FILES = dict.fromkeys(TWINS, TWIN) | {
    "shop/mail.py": 'def send_receipt(address):\n    raise ValueError("no such mailbox here")\n'
}
TRACED = """send_receipt fails

Traceback (most recent call last):
  File "shop/mail.py", line 2, in send_receipt
ValueError: no such mailbox here"""


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    repo = Repo(tmp_path_factory.mktemp("twins") / "repo")
    repo.commit("Start", FILES)
    return repo


def served_by(server, settings=ONE_CHANNEL):
    return structs.replace(settings, reranker=server.url, reranker_model="reader")


def locate(repo, settings=ONE_CHANNEL, question=VAGUE):
    with closing(Coordinator(settings)) as coordinator:
        return coordinator.locate(repo.path, question)


def paths(found):
    return [one.path for one in found]


def prefers_late_twins(request):
    return completion(choosing(request, TWINS[11], TWINS[7], entities=["pack"]))


def test_no_call_on_agree(shop):
    with serving(prefers_late_twins) as server:
        gate = locate(
            shop, served_by(server, Settings(executor="local", agree_at=0.5)), Question(issue=TRACED)
        ).result.gate
    assert (gate.decision, gate.reranked, server.requests) == ("agree", False, [])


@pytest.mark.parametrize("fusion", ["fitted", "rrf"])
def test_one_call_on_disagree_gives_the_files_the_entities_and_the_change_set(shop, fusion):
    with serving(prefers_late_twins) as server:
        settings = served_by(server, structs.replace(ONE_CHANNEL, fusion=fusion))
        result = locate(shop, settings).result
        assert locate(shop, settings).result == result
    assert len(server.requests) == 1, "the second reply comes from the cache"
    assert (result.gate.decision, result.gate.reranked, result.warnings) == ("disagree", True, [])
    assert paths(result.files)[:2] == paths(result.change_set) == [TWINS[11], TWINS[7]]
    assert [entity.name for entity in result.entities if entity.path == TWINS[11]][:2].count("pack") == 1
    assert sorted(paths(result.files)) == sorted(paths(locate(shop).result.files))


def test_the_option_sets_how_sure_the_gate_must_be(shop):
    def decision(agree_at):
        settings = Settings(executor="local", agree_at=agree_at)
        return locate(shop, settings, Question(issue=TRACED)).result.gate.decision

    assert (decision(0), decision(1)) == ("agree", "disagree")
    with pytest.raises(WherefixError, match="from 0 to 1"):
        decision(80)


def test_the_models_runners_up_lead_the_files_after_the_change_set(shop):
    def reply(request):
        return completion(choosing(request, TWINS[11], runners_up=[TWINS[15], TWINS[2]]))

    with serving(reply) as server:
        result = locate(shop, served_by(server)).result
    assert paths(result.change_set) == [TWINS[11]] and len(server.requests) == 1
    assert paths(result.may_change)[:2] == [TWINS[15], TWINS[2]]
    assert len({TWINS[11], *paths(result.may_change)}) == 6


def test_a_query_that_starts_again_does_not_ask_again(shop):
    with serving(lambda _: (404, {})) as server, closing(Coordinator(served_by(server))) as coordinator:
        pool = coordinator.indexer.run(coordinator.indexer.snapshot(shop.path, None), lambda i: i.pool)
        submit, losses = pool.executor.submit, []

        def lost_once_after_the_call(worker, request):
            if server.requests and not losses:
                losses.append(worker)
                raise WorkerLost(worker)
            return submit(worker, request)

        pool.executor.submit = lost_once_after_the_call
        result = coordinator.locate(shop.path, VAGUE).result
    assert (len(losses), len(server.requests), len(result.warnings)) == (1, 1, 1)


def test_a_batch_keeps_several_calls_in_flight_and_answers_as_locate_does(shop):
    together = Barrier(3, timeout=60)

    def answer(request):
        together.wait()
        return prefers_late_twins(request)

    questions = [structs.replace(VAGUE, issue=f"{VAGUE.issue} {word}") for word in ("up", "down", "away")]
    with serving(answer) as server:
        outcomes = dict(locate_all(served_by(server), [Job(shop.path, one) for one in questions]))
        assert [outcomes[n].result for n in range(3)] == [
            locate(shop, served_by(server), q).result for q in questions
        ]
    assert len({prompt_of(request) for request in server.requests}) == len(server.requests) == 3
    assert outcomes[0].result.files[0].path == TWINS[11]


def test_a_saved_trust_sets_how_far_a_model_counts(shop):
    with serving(prefers_late_twins) as server:
        save_trust("reader", Trust(weight=0))
        ignored = locate(shop, served_by(server)).result
        assert (server.requests, ignored.files) == ([], locate(shop).result.files)
        assert "does not help" in ignored.warnings[0]
        save_trust("reader", Trust(weight=1, slope=0, bias=0))
        slight = locate(shop, served_by(server)).result
    assert slight.files[0].score / slight.files[2].score == pytest.approx(2.718, rel=0.2)
    assert slight.gate.confidence == 0.5


@pytest.mark.parametrize(("text", "cause"), [("{", "mend or delete"), ('{"version": 2}', "later release")])
def test_a_trust_file_that_cannot_be_read_is_named_and_kept(text, cause):
    trust_file().write_text(text)
    for use in (lambda: saved_trust("reader"), lambda: save_trust("reader", Trust())):
        with pytest.raises(WherefixError, match=cause):
            use()
    assert trust_file().read_text() == text


def test_a_back_end_is_added_by_its_record_alone(shop):
    def reply(prompt, _):
        return choosing({"messages": [{"content": prompt}]}, TWINS[3])

    model = SimpleNamespace(name="toy", identity="toy", in_flight=1, reply=reply)
    with BACKENDS.including(Backend("toy", lambda name: name == "toy", lambda _: model)):
        assert locate(shop, structs.replace(ONE_CHANNEL, reranker="toy")).result.files[0].path == TWINS[3]


SHORTLIST = Shortlist("", {f"F{n}": f"{n}.py" for n in range(1, 10)}, {"F2.1": EntityId("2.py", 1)}, {})


@pytest.mark.parametrize(
    "reply",
    [
        '{"files": ["F2", "F9"], "entities": ["F2.1"]}',
        'Like {"files": ["F1"]}? {no}\n```json\n{"files": ["f2", "F9 9.py"], "entities": "F2.1"}\n```',
        '{"files": ["F2", "F2", "F77", "/etc/passwd", 3, "F9"], "entities": ["F2.1", "F9.9"], "run": "rm"}',
    ],
)
def test_only_the_shortlists_labels_are_read_from_a_reply(reply):
    reading = SHORTLIST.read(reply)
    assert (reading.files, reading.entities) == (("2.py", "9.py"), (EntityId("2.py", 1),))


def test_a_reply_in_the_order_of_the_prompt_is_noticed_and_ignored(shop):
    with serving(lambda _: completion('{"files": ["F1", "F2", "F3"]}')) as server:
        result = locate(shop, served_by(server)).result
    assert (result.files, result.gate.reranked) == (locate(shop).result.files, False)
    assert "by position" in result.warnings[0]


values = st.recursive(st.none() | st.integers() | st.text("F0129. {}"), st.lists)


@given(
    st.dictionaries(st.sampled_from(["files", "entities", "change_set"]), values).map(json.dumps) | st.text()
)
def test_any_reply_names_files_of_the_shortlist_or_is_refused(reply):
    try:
        reading = SHORTLIST.read(reply)
    except ModelFailed:
        return
    assert {*reading.files, *reading.change_set} <= set(SHORTLIST.files.values())
