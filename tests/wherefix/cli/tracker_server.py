"""Runs a command beside a server that answers as GitHub and GitLab do. Start it in a network namespace.

    python tracker_server.py ISSUES.json REQUESTS.log COMMAND...

GitHub is `github.localhost`, which `gh` reaches by plain HTTP, here with this server as its proxy.
"""

import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

ADDRESS = ("127.0.0.1", 8080)
TOKEN = "open-sesame"


def github_reply(issues, request):
    def record(issue):
        comments = {"nodes": [{"body": issue["comment"]}], "pageInfo": {"hasNextPage": False}}
        url = f"https://github.localhost/acme/shop/issues/{issue['number']}"
        return issue | {"__typename": "Issue", "url": url, "comments": comments}

    variables, repository = request["variables"], {"hasIssuesEnabled": True}
    if "number" in variables:
        found = [issue for issue in issues if issue["number"] == variables["number"]]
        if not found:
            return {"errors": [{"type": "NOT_FOUND", "message": "Could not resolve to an issue"}]}
        return {"data": {"repository": repository | {"issue": record(found[0])}}}
    start = int(variables.get("endCursor") or 0)
    end = start + variables["limit"]
    page = {
        "totalCount": len(issues),
        "nodes": list(map(record, issues[start:end])),
        "pageInfo": {"hasNextPage": end < len(issues), "endCursor": str(end)},
    }
    return {"data": {"repository": repository | {"issues": page}}}


def gitlab_reply(issues, url):
    def record(issue):
        return {
            "id": 9000 + issue["number"],
            "iid": issue["number"],
            "title": issue["title"],
            "description": issue["body"],
            "web_url": f"https://code.localhost/acme/shop/-/issues/{issue['number']}",
        }

    _, _, rest = url.path.partition("/issues")
    if not rest:
        query = {name: values[0] for name, values in parse_qs(url.query).items()}
        size, page = int(query["per_page"]), int(query["page"])
        assert query["state"] == "opened"
        return list(map(record, issues[size * (page - 1) : size * page]))
    [issue] = [issue for issue in issues if str(issue["number"]) == rest.split("/")[1]]
    return [{"body": issue["comment"]}] if rest.endswith("/notes") else record(issue)


def main(issues_file, log, *command):
    issues = json.loads(Path(issues_file).read_text())

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            with Path(log).open("a") as file:
                file.write(f"{self.command} {self.path}\n")
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if TOKEN not in str(self.headers):
                status, reply = 401, {"message": "401 Unauthorized"}
            elif self.command == "POST":
                status, reply = 200, github_reply(issues, json.loads(body))
            else:
                status, reply = 200, gitlab_reply(issues, urlsplit(self.path))
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

        do_GET = do_POST = do_CONNECT = answer

        def log_message(self, *_):
            pass

    threading.Thread(target=HTTPServer(ADDRESS, Handler).serve_forever, daemon=True).start()
    return subprocess.run(command).returncode


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
