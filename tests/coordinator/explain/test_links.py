"""What an answer says of the link between a file of the change set and those before it is true."""

import re
from itertools import permutations

from coordinator import pipeline
from coordinator.explain.links import link_reason
from coordinator.explain.wording import words
from coordinator.retrieval.receivers import Receivers
from coordinator.settings import Question
from domain_workers.channels.history import THIN_BELOW
from tests.sample_project import coordinator

ISSUE = "The teapot is wrong"


def links_in(repo, **settings):
    """Return the reason for each file, by its path and that of the one file before it."""

    def read(index):
        question = Question(issue=ISSUE)
        _, clues, _ = pipeline.read(index.plan.snapshot, question, index.settings)
        _, evidence = pipeline.search(index, clues, question)
        receivers = Receivers(evidence.code, index.lines)
        return {
            (path, earlier): words(reason)
            for (file, path), (other, earlier) in permutations(enumerate(evidence.features.paths), 2)
            if (reason := link_reason(evidence.features, receivers, file, [other]))
        }

    with coordinator(**settings) as running:
        return running.indexer.run(running.indexer.snapshot(repo.path, None), read)


def test_a_link_in_the_code_is_told_in_its_direction_and_a_namesake_or_a_comment_is_none(repo):
    files = {
        "kiln.py": "import clock\nfrom heat import climb\nclass Kiln(Appliance):\n    level = climb()\n",
        "heat.py": "def climb(): ...\n",
        "hill.py": "def climb(): ...\n",
        "base.py": "class Appliance: ...\n",
        "clock.py": "HOURS = 24\n",
        "notes.py": "# class Oven(Appliance) would climb()\n",
    }
    repo.write({path: f"{text}# teapot\n" for path, text in files.items()})
    assert links_in(repo, without=("history",)) == {
        ("kiln.py", "heat.py"): "calls `climb` of heat.py",
        ("heat.py", "kiln.py"): "defines `climb`, which kiln.py uses",
        ("kiln.py", "base.py"): "extends or implements `Appliance` of base.py",
        ("base.py", "kiln.py"): "defines `Appliance`, which kiln.py extends or implements",
        ("kiln.py", "clock.py"): "imports clock.py",
        ("clock.py", "kiln.py"): "imported by kiln.py",
    }


def test_a_share_of_commits_is_a_share_of_those_to_the_file_that_it_names(repo):
    for number in range(THIN_BELOW + 1):
        changed = ["often.py", "seldom.py"] if number % 2 else ["often.py"]
        repo.commit("Edit", dict.fromkeys(changed, f"teapot = {number}\n"))
    links = links_in(repo)
    assert re.fullmatch(
        r"changed in about [89]\d% of the commits to seldom.py", links["often.py", "seldom.py"]
    )
    assert re.fullmatch(
        r"changed in about [345]\d% of the commits to often.py", links["seldom.py", "often.py"]
    )
