from coordinator.cluster.shards import make_plan
from io_bounded.packing import pack
from io_bounded.snapshot.repository import Repository, Snapshot

FILES = {
    "app/package.json": '{"name": "app"}',
    "app/tsconfig.json": '{"extends": "../base.json"}',
    "base.json": '{"compilerOptions": {"baseUrl": "one"}}',
    "app/main.ts": "run()",
}


def plan_of(repo, previous=None):
    return make_plan(Repository(repo.path).snapshot(), previous)


def test_an_edit_is_noticed_in_a_manifest_and_in_what_it_extends(repo):
    repo.commit("Start", FILES)
    first = plan_of(repo)
    repo.write({"app/package.json": '{"name": "shop"}'})
    second = plan_of(repo, first)
    assert second.table.workspace.named("npm", "shop")
    repo.write({"base.json": '{"compilerOptions": {"baseUrl": "two"}}'})
    for plan in (plan_of(repo), plan_of(repo, second)):
        assert plan.table.workspace.around("app", "tsconfig")[0].roots == (("*", "two/*"),)


def test_a_later_command_reads_no_manifest_even_after_an_edit_to_code(repo, monkeypatch):
    repo.commit("Start", FILES)
    first = plan_of(repo)
    repo.write({"app/main.ts": "stop()"})
    monkeypatch.delattr(Snapshot, "read")
    assert pack(plan_of(repo).survey) == pack(first.survey)
    assert plan_of(repo, first).table is first.table


def test_a_large_domain_is_cut_into_runs_of_paths_that_a_new_file_leaves_alone(repo, monkeypatch):
    monkeypatch.setattr("coordinator.cluster.survey.MAX_SHARD_FILES", 100)
    paths = [f"docs/page{number:03}.md" for number in range(500)]
    repo.commit("Start", dict.fromkeys(paths, "text\n"))
    before = make_plan(Repository(repo.path).snapshot())
    assert [file.path for shard in before.shards for file in before.files_of(shard)] == paths
    assert all(40 <= shard.size <= 100 for shard in before.shards)

    repo.commit("Add a page", {"docs/page250a.md": "text\n"})
    after = make_plan(Repository(repo.path).snapshot())
    rebuilt = {(one.name, one.key) for one in after.shards} - {(one.name, one.key) for one in before.shards}
    assert len(rebuilt) == 1
