"""A channel is one record: this one is registered from here, and no product file knows it."""

import json

import wherefix
from coordinator.ranking.fusion.model import SHIPPED
from domain_workers.channels import CHANNELS
from domain_workers.channels.channel import Channel, Scores, active_if
from domain_workers.index.fields import Field
from domain_workers.query import QueryKeys, Retrieval
from domain_workers.reasons import Reason
from domain_workers.text.tokens import words_of

FEATURE = "mirror.name"


def backward_names(clues):
    names = {Field.DEFINES.key(word[::-1]): word[::-1] for word in words_of(clues.title)}
    return QueryKeys.of(names, {FEATURE: dict.fromkeys(names, 1.0)}, routing=(FEATURE,))


def score(scope, query):
    names = query.keys["mirrored"]
    hits = scope.lookup(names.keys)

    def reasons(span):
        return [Reason(FEATURE, (names.labels[key_id],)) for key_id in hits.key_ids[hits.inside(span)]]

    return Scores(*scope.totals(hits, names.views), reasons)


MIRROR = Channel(
    "mirror",
    lambda activity: active_if(
        len(activity.query.keys["mirrored"].keys), "names read backwards", "none does"
    ),
    wording={FEATURE: "defines {}, which the title spells backwards".format},
    predicate="is in the mirror",
    specificity=2.0,
    support=(FEATURE,),
    keys={"mirrored": backward_names},
    retrievals=(Retrieval(FEATURE, 5),),
    score=score,
)
FILES = {"kitchen.py": "def desserts():\n    pass\n", "nerves.py": "def relax():\n    return 'stressed'\n"}


def locate(repo, **options):
    with wherefix.Locator(repo.path, executor="local", **options) as locator:
        return locator.locate("Feeling stressed")


def test_a_registered_channel_brings_a_candidate_with_its_reason_and_status(repo):
    repo.commit("Start", FILES)
    assert [file.path for file in locate(repo).files] == ["nerves.py"]
    with CHANNELS.including(MIRROR):
        result, switched_off = locate(repo), locate(repo, without="mirror")
    [found] = (file for file in result.files if file.path == "kitchen.py")
    assert found.story == "kitchen.py is in the mirror: defines desserts, which the title spells backwards."
    assert found.support["mirror"] == 1
    assert result.channels["mirror"].note == "1 names read backwards"
    assert [file.path for file in switched_off.files] == ["nerves.py"]


def test_a_weight_for_its_feature_decides_the_ranking(repo, tmp_path):
    repo.commit("Start", FILES)
    weights = json.loads(SHIPPED.read_text())
    weights["files_again"]["weights"][f"{FEATURE}/best"] = 30
    (tmp_path / "weights.json").write_text(json.dumps(weights))
    with CHANNELS.including(MIRROR):
        assert locate(repo).files[0].path == "nerves.py"
        assert locate(repo, weights=tmp_path / "weights.json").files[0].path == "kitchen.py"
