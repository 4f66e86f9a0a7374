"""A server on loopback that speaks chat completions and answers as a test tells it to, and a proxy."""

import json
import re
import select
import socket
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def prompt_of(request):
    return request["messages"][0]["content"]


def labels_of(prompt):
    """Each path of the prompt's map, with its label and the rest of its row."""
    folders, found = [], {}
    for indent, row in re.findall(
        r"(?m)^( *)(.+)", prompt.rpartition("definitions.\n")[2].partition("\n\n")[0]
    ):
        del folders[len(indent) :]
        if row.endswith("/"):
            folders.append(row)
        else:
            label, name, *rest = row.split()
            found["".join(folders) + name] = label, rest
    return found


def choosing(request, *paths, entities=(), runners_up=()):
    """The JSON that picks these files, and these entities of the first."""
    labels = labels_of(prompt_of(request))
    files, others = ([labels[path][0] for path in own if path in labels] for own in (paths, runners_up))
    words = labels[paths[0]][1] if entities else []
    named = [files[0] + words[words.index(name) - 1] for name in entities]
    return json.dumps({"files": files + others, "entities": named, "change_set": files})


def completion(content, field="content", finish_reason="stop", **more):
    return 200, {"choices": [{"message": {field: content}, "finish_reason": finish_reason}], **more}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        sent = {"path": self.path, "key": self.headers["Authorization"], "headers": self.headers}
        self.server.requests.append(request | sent)
        with suppress(ConnectionError):
            if (answer := self.server.answer(request)) is None:  # hang up
                return
            status, body, *headers = answer
            self.send_response(status)
            for name, value in headers:
                self.send_header(name, value)
            self.send_header("Location", f"{self.server.url}/elsewhere")
            self.end_headers()
            for part in [json.dumps(body).encode()] if isinstance(body, dict) else body:
                self.wfile.write(part)

    def log_message(self, *_):
        pass


class _Tunnel(_Handler):
    def do_CONNECT(self):
        """Join the client to the port on loopback, whichever host it names."""
        self.server.requests.append({"path": self.path, "headers": self.headers})
        port = int(self.path.rpartition(":")[2])
        with suppress(ConnectionError), socket.create_connection(("127.0.0.1", port)) as target:
            self.send_response(200)
            self.end_headers()
            peers = {self.connection: target, target: self.connection}
            while data := (ready := select.select(list(peers), [], [])[0][0]).recv(65536):
                peers[ready].sendall(data)


@contextmanager
def serving(answer, tls=None, handler=_Handler):
    """`answer` takes a request, and gives a status, a document or the parts of a body, and any headers."""
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        server.answer, server.requests = answer, []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def proxying(answer=None):
    """A proxy that tunnels HTTPS to loopback, and itself answers a request for plain HTTP."""
    return serving(answer, handler=_Tunnel)
