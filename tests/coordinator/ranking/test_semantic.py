"""The semantic channel, with a real encoder from the Hugging Face hub."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from msgspec import structs

from coordinator.session import Coordinator
from coordinator.settings import Question, Settings
from domain_workers.actor import serve_worker
from domain_workers.channels.semantic import similarities
from domain_workers.protocol import Compare, EntityId, File, Load, Shard, Source, Supplied
from domain_workers.text.clues import Clues
from domain_workers.text.encoder import identify, open_encoder
from io_bounded.cache.store import Cache
from io_bounded.errors import WherefixError
from io_bounded.packing import pack, unpack
from partitions.roles import Role
from tests.coordinator.cluster.mortals import Mortals, coordinator_of

MODEL = "Xenova/all-MiniLM-L6-v2"
# The issue shares one word with all three functions, and its meaning with the last.
ISSUE = "The report crashes when it plays a song through the speakers"
FILES = {
    "app/x.py": "def report_salary(wage):\n    return wage.payroll\n",
    "app/y.py": "def report_weather(rain):\n    return rain.forecast\n",
    "app/z.py": "def report_music(audio):\n    return audio.sound\n",
}


@pytest.fixture(scope="module")
def identity():
    try:
        return identify(MODEL)
    except WherefixError as error:
        pytest.skip(f"the hub cannot be reached: {error}")


@pytest.fixture
def variant(identity, tmp_path):
    """Makes a folder with the model, and with the given files written over it."""

    def make(written):
        folder = shutil.copytree(identity.folder, tmp_path / "model", copy_function=link)
        for name, content in written.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).unlink(missing_ok=True)
            (folder / name).write_text(json.dumps(content))
        return str(folder)

    def link(source, target):
        Path(target).symlink_to(Path(source).resolve())

    return make


def locate(repo, issue=ISSUE, **settings):
    with closing(Coordinator(Settings(executor="local", **settings))) as coordinator:
        return coordinator.locate(repo.path, Question(issue=issue)).result


def test_meaning_decides_between_equal_candidates(repo, identity):
    repo.commit("Start", FILES)
    plain, read = locate(repo), locate(repo, encoder=MODEL)
    assert [file.score for file in plain.files] == pytest.approx([1 / 3] * 3, abs=0.03)
    assert plain.channels["semantic"].status == "idle"
    assert (read.files[0].path, read.entities[0].name) == ("app/z.py", "report_music")
    assert read.files[0].score > 0.4
    assert read.channels["semantic"].note == f"{MODEL} read the 6 leading entities"
    for leader in (read.files[0], read.entities[0]):
        assert "place 1 " in {found.channel: found.detail for found in leader.evidence}["semantic"]
    assert sum(file.score for file in read.files) == pytest.approx(1, abs=1e-5)


def test_a_worker_that_dies_while_it_compares_changes_nothing(repo, identity):
    def doom(_, worker, request):
        return [worker] if isinstance(request, Compare) and lives and lives.pop() else []

    repo.commit("Start", FILES)
    lives = [True]
    survivor = coordinator_of(Mortals(doom), encoder=MODEL)
    assert survivor.locate(repo.path, Question(issue=ISSUE)).result == locate(repo, encoder=MODEL)
    assert not lives


def test_the_answer_is_the_same_from_the_cache(repo, identity):
    repo.commit("Start", FILES)
    cold = locate(repo, encoder=MODEL)
    assert locate(repo, encoder=MODEL) == cold


def test_a_worker_without_the_source_compares_the_passages_sent(identity):
    serve, encoder = serve_worker(on_cluster=False), open_encoder(identity)
    files, supplied = [File("app", "a.py", "blob", Role.SOURCE)], Supplied({"a.py": b""})
    serve(pack(Load(Source("folder", None, None), Shard("app", "app", "key", 0, 1), files, False, supplied)))
    request = Compare(identity, encoder.issue_vector(Clues("music")), [(EntityId("a.py", 1), "music")])
    assert unpack(serve(pack(request)), Compare.reply_type()) == [(EntityId("a.py", 1), pytest.approx(1))]


def test_only_the_shortlist_is_read(repo, identity):
    repo.commit("Start", {"app.py": "".join(f"def report_{n}():\n    pass\n" for n in range(80))})
    assert locate(repo, encoder=MODEL).channels["semantic"].note.endswith("the 30 leading entities")


def test_it_says_when_it_did_nothing(repo, identity):
    repo.commit("Start", FILES)
    assert locate(repo).channels["semantic"].note == "no encoder was given"
    assert locate(repo, "zebra", encoder=MODEL).channels["semantic"].note == "no candidate to read"
    assert locate(repo, encoder="/absent", without=("semantic",)).channels["semantic"].status == "off"


def test_a_cosine_does_not_depend_on_its_company_or_on_threads(identity, tmp_path):
    bodies = [
        *FILES.values(),
        "",
        "odd \udcff name " * 900,
        "数据 базы",
        *(f"step_{'ab' * n}" for n in range(40)),
    ]
    encoder, passages = open_encoder(identity), [f"a\udcff.py f\n{body}" for body in bodies]
    issue = encoder.issue_vector(Clues(ISSUE))
    together = similarities(encoder, issue, passages, Cache(tmp_path / "all"), threads=4)
    alone = [similarities(encoder, issue, [text], Cache(tmp_path / "each"))[0] for text in passages]
    assert together.tolist() == alone


def test_a_cached_vector_serves_its_own_model_only(identity, variant, tmp_path):
    encoder, cache = open_encoder(identity), Cache(tmp_path / "cache")
    issue = encoder.issue_vector(Clues("music"))
    assert similarities(encoder, issue, ["music"], cache)[0] == pytest.approx(1)
    other = open_encoder(identify(variant({"1_Pooling/config.json": {"pooling_mode_cls_token": True}})))
    assert similarities(other, issue, ["music"], cache)[0] < 0.9
    twin = open_encoder(structs.replace(identity, name="twin"))
    twin.passage_vector = None  # so it can answer from the cache alone
    assert similarities(twin, issue, ["music"], cache)[0] == pytest.approx(1)


def test_the_issue_is_read_past_the_tokenizers_own_limit(identity):
    encoder = open_encoder(identity)

    def ending_counts(words):
        return not np.array_equal(
            *(encoder.issue_vector(Clues("cat " * words + end)) for end in ("dog", "sun"))
        )

    assert ending_counts(200)
    assert not ending_counts(300)


def test_prefixes_are_honoured(identity, variant):
    plain, prompts = open_encoder(identity), {"prompts": {"query": "query: ", "document": "passage: "}}
    prefixed = open_encoder(identify(variant({"config_sentence_transformers.json": prompts})))
    assert np.array_equal(prefixed.issue_vector(Clues("music")), plain.issue_vector(Clues("query: music")))
    assert np.array_equal(prefixed.passage_vector("music"), plain.passage_vector("passage: music"))


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ({"onnx/model_quantized.onnx": "text"}, "(?i)protobuf"),
        ({"tokenizer.json": []}, "tokenizer"),
        ({"1_Pooling/config.json": {"pooling_mode_weightedmean_tokens": True}}, "pools by weightedmean"),
        ({"modules.json": [{"type": "sentence_transformers.models.Dense"}]}, "lacks its last layer"),
    ],
)
def test_a_broken_model_is_refused_before_any_query(variant, written, cause):
    with pytest.raises(WherefixError, match=f"{cause}.*: give --encoder") as caught:
        Coordinator(Settings(encoder=variant(written)))
    assert "\n" not in str(caught.value)


def test_what_is_no_model_is_refused(tmp_path):
    absent = (tmp_path / "absent", "~no-such-user/model", "/" + "x" * 5000)
    for model, cause in ((tmp_path, "no ONNX model"), *((name, "not a folder") for name in absent)):
        with pytest.raises(WherefixError, match=cause):
            Coordinator(Settings(encoder=str(model)))


def test_a_worker_with_other_files_refuses(identity):
    with pytest.raises(WherefixError, match="give every machine the same"):
        open_encoder(structs.replace(identity, fingerprint="other"))


def test_a_worker_without_the_folder_goes_by_the_name(identity):
    elsewhere = open_encoder(structs.replace(identity, folder="/absent"))
    assert np.array_equal(elsewhere.passage_vector(ISSUE), open_encoder(identity).passage_vector(ISSUE))


def test_offline_only_a_downloaded_model_works(repo, identity):
    repo.commit("Start", FILES)

    def run(model):
        command = [sys.executable, "-m", "wherefix", "locate", "--text", ISSUE, "--repo", repo.path]
        offline = os.environ | {"HF_HUB_OFFLINE": "1"}
        return subprocess.run([*command, "--encoder", model], env=offline, capture_output=True, text=True)

    assert run(MODEL).returncode == 0
    refused = run("owner/absent")
    assert (refused.returncode, refused.stdout) == (2, "")
    assert "cannot use the encoder 'owner/absent'" in refused.stderr
