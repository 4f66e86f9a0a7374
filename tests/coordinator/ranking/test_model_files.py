"""From what the user calls a GGUF model to its file, and from its chat template to a prompt's frame."""

import hashlib
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from importlib.util import find_spec

import pytest

from coordinator.ranking.rerank.llama import frame_of
from coordinator.ranking.rerank.model_files import model_file
from coordinator.session import Coordinator
from coordinator.settings import Settings
from io_bounded.errors import WherefixError


@pytest.mark.parametrize(
    ("template", "frame"),
    [
        ("<u>{{ messages[0].content }}{{ eos_token }}<think>\n", ("<u>", "END<think>\n</think>\n\n")),
        ("{{ strftime_now('%Y') }} {{ messages[0].content }}", ("2025 ", "")),
        ("{%- generation %}A{% endgeneration -%} {{ messages[0].content }}", ("A", "")),
    ],
)
def test_a_chat_template_gives_a_frame_that_ends_where_the_answer_starts(template, frame):
    assert frame_of(template, "END") == frame


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        ("models/absent.gguf", "cannot read"),
        ("absent", "cannot read"),
        ("notes.txt", "not in GGUF format"),
        (".", "not a file"),
        ("~no-such-user/model.gguf", "No such file"),
        pytest.param("a" * 300 + "/model", "name too long", id="long"),
    ],
)
def test_a_bad_model_path_names_the_cure(tmp_path, monkeypatch, model, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes.txt").write_text("text")
    with pytest.raises(WherefixError, match=f"{cause}.*give --reranker"):
        model_file(model)


def test_a_coordinator_refuses_at_once_what_it_could_not_load():
    with pytest.raises(
        WherefixError, match="cannot read" if find_spec("llama_cpp") else r"wherefix\[rerank]"
    ):
        Coordinator(Settings(executor="local", reranker="absent.gguf"))


QUANTIZED = ("Q4_K_M", "Q6_K-00001-of-00002", "Q6_K-00002-of-00002", "Q8_0")


class Hub(BaseHTTPRequestHandler):
    """One repository, acme/tiny, whose files hold their own names."""

    def do_GET(self):
        name = self.path.partition("?")[0].rpartition("/")[2]
        files = [{"type": "file", "path": f"t-{q}.gguf", "size": 1, "oid": q} for q in QUANTIZED]
        body = json.dumps(files).encode() if "/tree/" in self.path else f"GGUF{name}".encode()
        etag = hashlib.sha1(body).hexdigest()
        self.server.requests += 1
        self.send_response(200 if "acme/tiny" in self.path else 404)
        for header, value in {"Content-Length": len(body), "ETag": etag, "X-Repo-Commit": "a" * 40}.items():
            self.send_header(header, str(value))
        self.end_headers()
        self.wfile.write(body if self.command == "GET" else b"")

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


def test_hub_names_are_downloaded_once(tmp_path):
    script = """
import sys
from coordinator.ranking.rerank.model_files import WherefixError, model_file
for name in sys.argv[1:]:
    try:
        print(model_file(name).read_text())
    except WherefixError as error:
        print(error)
"""
    with HTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
        environment |= {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_HOME": str(tmp_path)}
        environment |= {"HF_HUB_DISABLE_TELEMETRY": "1", "no_proxy": "127.0.0.1"}

        def resolve(*names):
            hub.requests = 0
            command = [sys.executable, "-c", script, *names]
            return subprocess.check_output(command, env=environment, text=True).splitlines()

        chosen, usual, unknown, absent = resolve(
            "acme/tiny:q8_0", "acme/tiny", "acme/tiny:F16", "acme/absent"
        )
        assert (chosen, usual) == ("GGUFt-Q8_0.gguf", "GGUFt-Q4_K_M.gguf")
        assert "from t-Q4_K_M.gguf, " in unknown
        assert resolve("acme/tiny:Q6_K") == ["GGUFt-Q6_K-00001-of-00002.gguf"]
        assert list(tmp_path.rglob("t-Q6_K-00002-of-00002.gguf"))
        assert "cannot be downloaded" in absent
        assert (resolve("acme/tiny", "acme/tiny:Q8_0"), hub.requests) == ([usual, chosen], 0)
        hub.shutdown()
