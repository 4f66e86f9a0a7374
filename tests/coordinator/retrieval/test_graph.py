from collections import Counter

import numpy as np
import pytest

from coordinator.retrieval.code_graph import graph_of
from coordinator.retrieval.imports import resolve_imports
from domain_workers.channels.graph import BEAM_WIDTH, MAX_ROUNDS, MAX_USES, REACH, walk
from domain_workers.graph import links as graph
from domain_workers.graph.links import Edge
from domain_workers.protocol import EntityId
from tests.sample_project import (
    INVOICE,
    MONEY,
    TAX,
    TRACE_ISSUE,
    TWO_ASKS_ISSUE,
    coordinator,
    entity_scores,
    gathered,
    locate,
)

DOCUMENT = "shop/core/document.py"
PAYMENT = "gateway/src/main/java/org/shop/api/Payment.java"
CARD = "gateway/src/main/java/org/shop/cards/CardPayment.java"


def edges_of(repo):
    """Every edge, as (path, name, words, path, name)."""

    def read(index):
        files = index.pool.structures(index.pool.paths())
        roles = np.array(list(map(index.plan.role_of, files)))
        code = graph_of(index.pool, files, roles, resolve_imports(index.pool, files))

        def named(entity):
            return entity.path, files[entity.path].entities[entity.number].name

        ids = [EntityId(path, number) for path, file in files.items() for number in range(len(file.rows))]
        return {(*named(edge.source), edge.link.words, *named(edge.target)) for edge in code.edges(ids)}

    with coordinator(without=("history",)) as running:
        return running.indexer.run(running.indexer.snapshot(repo.path, None), read)


def test_every_kind_of_edge_runs_both_ways_across_domains(sample):
    edges = edges_of(sample)
    for source, forward, backward, target in [
        ((INVOICE, "Invoice"), graph.HAS_MEMBER, graph.MEMBER_OF, (INVOICE, "Invoice.subtotal")),
        ((MONEY, "<module>"), graph.IMPORTED_BY, graph.IMPORTS, (TAX, "<module>")),
        ((PAYMENT, "<module>"), graph.IMPORTED_BY, graph.IMPORTS, (CARD, "<module>")),
        (("web/badge.ts", "<module>"), graph.IMPORTED_BY, graph.IMPORTS, ("web/basket.ts", "<module>")),
        ((MONEY, "round_cents"), graph.CALLED_BY, graph.CALLS, (TAX, "compute_tax")),
        ((INVOICE, "Invoice.subtotal"), graph.CALLED_BY, graph.CALLS, (INVOICE, "Invoice.grand_total")),
        ((DOCUMENT, "Document"), graph.EXTENDED_BY, graph.EXTENDS, (INVOICE, "Invoice")),
        ((PAYMENT, "Payment"), graph.IMPLEMENTED_BY, graph.IMPLEMENTS, (CARD, "CardPayment")),
    ]:
        assert (*source, forward.words, *target) in edges
        assert (*target, backward.words, *source) in edges


def test_a_shared_name_means_the_imported_definition_or_none(repo):
    repo.write({f"{name}/io.py": "def load():\n    pass\n" for name in "ab"})
    repo.write({"sure.py": "from b.io import load\nload()\n", "unsure.py": "load()\n"})
    calls = {edge for edge in edges_of(repo) if edge[2] == "calls"}
    assert calls == {("sure.py", "<module>", "calls", "b/io.py", "load")}


@pytest.mark.parametrize(
    ("files", "user", "meant"),
    [
        (
            {
                "ui/package.json": '{"name": "@acme/ui", "main": "dist/index.js"}',
                "ui/src/index.ts": 'export * from "./text";\nexport * from "./idle";',
                "ui/src/text/index.ts": 'export * from "./a";\nexport { default as trim } from "./b";',
                "ui/src/text/a.ts": "export function load() {}",
                "ui/src/text/b.ts": "export default () => {};",
                "ui/src/idle.ts": "export function idle() {}",
                "ui/src/private.ts": "function load() {}",
                "app.ts": 'import { load, trim } from "@acme/ui";\nload();',
            },
            "app.ts",
            ["ui/src/text/a.ts", "ui/src/text/b.ts"],
        ),
        (
            {
                "disk/Cargo.toml": '[package]\nname = "disk"',
                "disk/src/lib.rs": "mod idle;\nmod io;\npub use io::load;",
                "disk/src/io/mod.rs": "mod a;\npub use a::*;",
                "disk/src/io/a.rs": "pub fn load() {}",
                "disk/src/idle.rs": "fn load() {}",
                "main.rs": "use disk::load;\nfn main() { load(); }",
            },
            "main.rs",
            ["disk/src/io/a.rs"],
        ),
    ],
)
def test_a_name_imported_from_a_barrel_leads_to_its_definition(repo, files, user, meant):
    repo.write(files)
    edges = [edge for edge in edges_of(repo) if edge[0] == user]
    assert [edge[3:] for edge in edges if edge[2] == "calls"] == [(meant[0], "load")]
    imported = {edge[3] for edge in edges if edge[2] == "imports"}
    assert set(meant) <= imported
    assert not any("idle" in path for path in imported)


def test_a_go_import_reaches_every_file_of_a_large_package(repo):
    repo.write({f"disk/a{number}.go": "package disk" for number in range(40)} | {"go.mod": "module shop"})
    repo.write({f"{name}/z.go": f"package {name}\nfunc Load() {{}}" for name in ("disk", "net")})
    repo.write({"main.go": 'package main\nimport "shop/disk"\nfunc main() { disk.Load() }'})
    assert [edge[3] for edge in edges_of(repo) if edge[2] == "calls"] == ["disk/z.go"]


def test_a_name_that_everything_calls_links_to_no_caller(repo):
    callers = "".join(f"def f{number}():\n    log()\n" for number in range(MAX_USES + 1))
    repo.write({"log.py": "def log():\n    pass\n", "users.py": callers})
    links = Counter(edge[2] for edge in edges_of(repo))
    assert (links["calls"], links["is called by"]) == (MAX_USES + 1, 0)


class Endless:
    """A graph in which every entity calls two new ones that are relevant, and one that is not."""

    def __init__(self):
        self.beams = []

    def edges(self, entity_ids):
        self.beams.append(list(entity_ids))
        return [
            Edge(entity_id, graph.CALLS, EntityId(entity_id.path + step, 1))
            for entity_id in entity_ids
            for step in "abx"
        ]

    def relevance_of(self, entity_id):
        return {"a": 1.0, "b": 0.5, "x": 0.0}[entity_id.path[-1]]


def test_the_beam_is_bounded_prunes_and_takes_the_strongest_first():
    code = Endless()
    expansion = walk(
        code.edges, {EntityId(str(number), 1): 1 - number / 100 for number in range(30)}, code.relevance_of
    )
    assert [len(beam) for beam in code.beams] == [BEAM_WIDTH] * MAX_ROUNDS
    assert code.beams[0] == [EntityId(str(number), 1) for number in range(BEAM_WIDTH)]
    assert not any("x" in entity_id.path for entity_id in expansion.routes)
    reach = expansion.scores[REACH]
    assert 1 > reach[EntityId("0a", 1)] > max(reach[EntityId("0b", 1)], reach[EntityId("0aa", 1)])
    assert [edge.target.path for edge in expansion.routes[EntityId("0aa", 1)]] == ["0a", "0aa"]


def test_a_callee_in_another_domain_is_reached_only_if_it_shares_a_word(sample):
    def callees(issue):
        return entity_scores(gathered(sample, issue, routing=False).features, "graph.callee")

    assert (MONEY, 4) in callees("`compute_tax` uses the wrong quantum")
    assert (MONEY, 4) not in callees("`compute_tax` is wrong")


@pytest.mark.parametrize(
    "issue", [TRACE_ISSUE, TWO_ASKS_ISSUE, "`Invoice` has a wrong serial hash", "`Payment` debits twice"]
)
def test_the_causal_graph_has_real_edges_between_its_nodes(sample, issue):
    causal, real = locate(sample, issue, fusion="rrf").graph, edges_of(sample)
    nodes = {node.id: node for node in causal.nodes}
    assert len(nodes) == len(causal.nodes)
    assert {"sub_issue", "cause"} <= {node.role for node in causal.nodes}
    for edge in causal.edges:
        source, target = nodes[edge.source], nodes[edge.target]
        if source.role != "sub_issue":
            assert (source.path, source.label, edge.detail, target.path, target.label) in real
    assert {nodes[edge.source].role == "sub_issue" for edge in causal.edges} == {True, False}


def test_each_ask_is_grounded_in_its_own_file(sample):
    causal = locate(sample, TWO_ASKS_ISSUE, fusion="rrf").graph
    nodes = {node.id: node for node in causal.nodes}
    grounds = [(nodes[edge.source].label, nodes[edge.target].path) for edge in causal.edges]
    assert any("must not debit" in ask and path in (CARD, PAYMENT) for ask, path in grounds)
    assert any("should show" in ask and path.startswith("web/") for ask, path in grounds)
