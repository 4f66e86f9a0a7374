"""A call is stated as a fact only where its receiver or an import leads to the definition."""

import pytest

import wherefix
from coordinator.browse.neighbours import neighbourhoods
from coordinator.cluster.indexer import Indexer
from coordinator.settings import Settings
from domain_workers.graph.links import CALLS

JS_QUEUE = "export class Queue {\n  resolve(ticket) {\n    return ticket + 1;\n  }\n}\n"
JAVA_OVEN = "package p;\npublic class Oven {\n  public int heat() {\n    return 1;\n  }\n}\n"
PYTHON_OVEN = "class Oven:\n    def heat(self):\n        pass\n\n    def open_door(self):\n        pass\n"
RUST_ALARM = "pub struct Alarm;\nimpl Alarm {\n    pub fn panic(&self) {}\n}\n"


def java(body, base=""):
    return {"p/Baker.java": f"package p;\nclass Baker {base}{{\n  {body}\n}}\n", "p/Oven.java": JAVA_OVEN}


def python(body, imports="from oven import Oven"):
    return {"baker.py": f"{imports}\n\n\ndef bake(thing):\n    {body}\n", "oven.py": PYTHON_OVEN}


CALLS_AND_CERTAINTY = {
    "this, in an object of another class": (
        {"plugin.js": "export function bake(id) {\n  return this.resolve(id);\n}\n", "queue.js": JS_QUEUE},
        False,
    ),
    "a new object": (
        {
            "plugin.js": "import { Queue } from './queue.js';\nconst line = new Queue();\n"
            "export function bake(id) {\n  return line.resolve(id);\n}\n",
            "queue.js": JS_QUEUE,
        },
        True,
    ),
    "a macro and a method": (
        {"src/lib.rs": 'fn bake() {\n    panic!("cold");\n}\n', "src/a.rs": RUST_ALARM},
        False,
    ),
    "a macro and its rules": (
        {
            "src/lib.rs": 'fn bake() {\n    give_up!("cold");\n}\n',
            "src/a.rs": "macro_rules! give_up {\n    ($x:expr) => {};\n}\n",
        },
        True,
    ),
    "a typed parameter": (
        {"src/lib.rs": "fn bake(bell: &mut Alarm) {\n    bell.panic();\n}\n", "src/a.rs": RUST_ALARM},
        True,
    ),
    "a declared type": (java("int bake(Oven big) {\n return big.heat();\n }"), True),
    "another declared type": (java("Oven spare;\n int bake(Kettle big) {\n return big.heat();\n }"), False),
    "an inherited method": (java("int bake() {\n return heat();\n }", "extends Oven "), True),
    "a result": (java("int bake(Oven big) {\n return find().heat();\n }"), False),
    "a plain name on an unknown object": (python("thing.heat()"), False),
    "a compound name of an imported file": (python("thing.open_door()"), True),
    "the same without the import": (python("thing.open_door()", "import os"), False),
    "a function that is named like a method": (python("heat(thing)"), False),
}


@pytest.mark.parametrize(("files", "is_certain"), CALLS_AND_CERTAINTY.values(), ids=CALLS_AND_CERTAINTY)
def test_a_callee_is_certain_only_if_the_receiver_leads_to_it(repo, files, is_certain):
    repo.write(files)
    indexer, (caller, callee) = Indexer(Settings(executor="local")), files
    [found] = indexer.run(
        indexer.snapshot(repo.path, None), lambda index: neighbourhoods(index, caller, "bake", CALLS.__eq__)
    )
    ends = [[node.id.path for _, node in side] for side in (found.neighbours, found.possible)]
    assert ends == ([[callee], []] if is_certain else [[], [callee]])


@pytest.mark.parametrize(
    ("case", "wording"),
    [("this, in an object of another class", "possibly calls"), ("a new object", "calls")],
)
def test_a_guess_is_marked_in_the_graph_and_is_never_a_reason(repo, case, wording):
    repo.write(CALLS_AND_CERTAINTY[case][0])
    result = wherefix.locate("`bake` gives the wrong ticket", repo=repo.path, executor="local")
    reasons = [one.detail for found in (*result.files, *result.entities) for one in found.evidence]
    assert ("`bake` calls `Queue.resolve`" in reasons) == (wording == "calls")
    assert wording in [edge.detail for edge in result.graph.edges]
