"""What a snapshot leaves out: files of credentials, whatever git ignores, and what a filter decrypts."""

import random

import pytest

from io_bounded.credentials.files import HOLDS_CREDENTIALS, credential_files
from io_bounded.errors import WherefixError
from io_bounded.snapshot.inventory import FILTERED, Unreadable
from io_bounded.snapshot.repository import Repository
from tests.credentials import private_key

SECRET = """
.env .ENV api/.env.local .env.production prod.env .envrc .npmrc .netrc .pypirc .pgpass .git-credentials
id_ed25519 certs/server.key tls.pem store.jks .aws/credentials config/secrets.yml secrets.production.json
client_secret_42.json home/.docker/config.json .kube/config terraform.tfvars infra/terraform.tfstate
""".split()  # noqa: SIM905 (a list would take a line for each)
SEARCHED = """
.env.example .env.local.sample .env.dist example.env secrets.example.yml id_ed25519.pub .env.d.ts env.sh
credentials.py secrets.go docs/secrets.md chart/templates/secrets.yaml locales/en/secrets.json
environment.yml credentials/store.yaml keys.json
""".split()  # noqa: SIM905


def test_files_of_credentials_are_known_by_name_and_their_templates_are_not():
    assert credential_files(SECRET + SEARCHED) == SECRET


def test_they_are_skipped_tracked_or_not_in_every_kind_of_snapshot(repo, tmp_path):
    repo.commit("Start", {".env": "A=1", ".env.example": "A=", "b/.env": "B=1"})
    repo.write({".env.local": "A=2", "b/.env": "B=2"})
    (plain := tmp_path / "plain").mkdir()
    (plain / ".env").write_text("A=1")
    for snapshot, skipped in [
        (Repository(repo.path).snapshot(), [".env", ".env.local", "b/.env"]),
        (Repository(repo.path).snapshot("HEAD"), [".env", "b/.env"]),
        (Repository(plain).snapshot(), [".env"]),
    ]:
        assert snapshot.skipped == dict.fromkeys(skipped, HOLDS_CREDENTIALS)
        assert set(snapshot.blobs) <= {".env.example"}
        with pytest.raises(Unreadable, match=HOLDS_CREDENTIALS):
            snapshot.read(".env")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_private_key_is_known_by_its_content(repo, encoding):
    repo.write({"deploy": private_key(random.Random(0), "as it is").text.encode(encoding)})
    with pytest.raises(Unreadable, match=HOLDS_CREDENTIALS):
        Repository(repo.path).snapshot().read("deploy")


@pytest.mark.parametrize(
    "source", ["global", "system", "count", "parameters", "gitdir", "onbranch", "remote"]
)
def test_git_decides_what_is_ignored(repo, tmp_path, monkeypatch, source):
    repo.commit("Start", {"a.py": "a"})
    repo.git("remote", "add", "origin", "https://code.example/shop")
    repo.write({"private.txt": "mine"})
    (rules := tmp_path / "rules").write_text("private.*\n")
    (config := tmp_path / "config").write_text(f"[core]\nexcludesFile = {rules}\n")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("GIT_CONFIG_GLOBAL", raising=False)
    monkeypatch.delenv("GIT_CONFIG_NOSYSTEM", raising=False)
    repository = Repository(repo.path)
    assert "private.txt" in repository.snapshot().blobs

    variables = {
        "global": {"GIT_CONFIG_GLOBAL": config},
        "system": {"GIT_CONFIG_SYSTEM": config},
        "count": {
            "GIT_CONFIG_COUNT": 1,
            "GIT_CONFIG_KEY_0": "core.excludesFile",
            "GIT_CONFIG_VALUE_0": rules,
        },
        "parameters": {"GIT_CONFIG_PARAMETERS": f"'core.excludesFile'='{rules}'"},
    }
    conditions = {
        "gitdir": f"gitdir:{repo.path}/",
        "onbranch": "onbranch:main",
        "remote": "hasconfig:remote.*.url:https://code.example/**",
    }
    for name, value in variables.get(source, {}).items():
        monkeypatch.setenv(name, str(value))
    if source in conditions:
        (tmp_path / ".gitconfig").write_text(f'[includeIf "{conditions[source]}"]\npath = {config}\n')
    assert list(repository.snapshot().blobs) == ["a.py"]


def test_a_configuration_that_git_cannot_read_is_an_error(repo, monkeypatch):
    repo.commit("Start", {"a.py": "a"})
    monkeypatch.setenv("GIT_CONFIG_COUNT", "many")
    with pytest.raises(WherefixError, match="cannot read git's configuration"):
        Repository(repo.path).snapshot()


@pytest.fixture
def encrypting(repo):
    for name in ("crypt", "nbstripout"):
        repo.git("config", f"filter.{name}.clean", "tr a-z n-za-m")
        repo.git("config", f"filter.{name}.smudge", "tr a-z n-za-m")
    return repo


@pytest.mark.parametrize("attributes", [".gitattributes", ".git/info/attributes", "../attributes"])
def test_what_a_filter_decrypts_is_not_read(encrypting, tmp_path, attributes):
    encrypting.git("config", "core.attributesFile", str(tmp_path / "attributes"))
    rules = "vault/* filter=crypt\nbook.txt filter=nbstripout\nplain.txt filter=unconfigured\n"
    names = ["vault/old.py", "book.txt", "plain.txt"]
    encrypting.commit("Start", {attributes: rules} | dict.fromkeys(names, "first"))
    encrypting.write(dict.fromkeys([*names, "vault/new.py"], "edited"))
    snapshot = Repository(encrypting.path).snapshot()
    assert snapshot.skipped == {"vault/new.py": FILTERED, "vault/old.py": FILTERED}
    assert snapshot.read("book.txt") == snapshot.read("plain.txt") == b"edited"


def test_both_stay_out_without_the_git_program(encrypting, monkeypatch):
    files = {
        ".gitattributes": "vault.py filter=crypt",
        "vault.py": "mine",
        ".git/info/exclude": "private.txt",
    }
    encrypting.commit("Start", files | {"private.txt": "mine"})
    monkeypatch.setenv("PATH", str(encrypting.path))
    snapshot = Repository(encrypting.path).snapshot()
    assert (list(snapshot.blobs), snapshot.skipped["vault.py"]) == ([".gitattributes"], FILTERED)
