"""The real gh, pointed at a stand-in for GitHub's API."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from client_support import BINARY, HOME, reply, run
from mock_model import Json

CHECKS = [
    {"__typename": "CheckRun", "name": "unit", "status": "COMPLETED", "conclusion": "FAILURE"},
    {
        "__typename": "StatusContext",
        "context": "deploy",
        "state": "ERROR",
        "targetUrl": "https://example.org",
    },
]
REVIEW = {"author": {"login": "sam"}, "state": "APPROVED", "submittedAt": "2999-01-01T00:00:00Z"}
PULL_REQUEST = {
    "number": 12,
    "state": "OPEN",
    "statusCheckRollup": {"nodes": [{"commit": {"statusCheckRollup": {"contexts": {"nodes": CHECKS}}}}]},
    "reviews": {"nodes": [REVIEW]},
    "latestReviews": {"nodes": [REVIEW]},
}
ISSUE = {"__typename": "Issue", "number": 34, "state": "CLOSED"}
releases: list[Json] = []


class Api(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        query = self.rfile.read(int(self.headers["Content-Length"])).decode()
        found = {"pullRequest": PULL_REQUEST} if "pullRequest(" in query else {"issue": ISSUE}
        self.answer(200, {"data": {"repository": {"hasIssuesEnabled": True} | found}})

    def do_GET(self) -> None:
        self.answer(*((200, releases[-1]) if releases else (404, {"message": "Not Found"})))

    def answer(self, status: int, body: Json) -> None:
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_: object) -> None:
        pass


def the_real_gh_is_understood(_url: str) -> None:
    server = ThreadingHTTPServer(("127.0.0.1", 0), Api)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    # gh speaks plain HTTP to this one host, so a proxy can answer for it.
    variables = {
        "GH_HOST": "github.localhost",
        "GH_TOKEN": "made-up",
        "HTTP_PROXY": f"http://127.0.0.1:{server.server_port}",
        "TICKLER_PATH": str(HOME / "github/ticklers.json"),
    }
    words = {
        "checks:a/b#12": "2 failed",
        "review:a/b#12": "sam",
        "review:a/b#12=approved": "approved",
        "issue:a/b#34": "closed",
        "release:a/b": "v1",
    }
    for condition in words:
        run(BINARY, "create", condition, "--when", condition, TICKLER_NOW="2030-01-01T00:00Z", **variables)
    notes = reply("deliver", TICKLER_NOW="2030-01-01T00:01Z", **variables)["notes"]
    releases.append({"tag_name": "v1", "published_at": "2030-01-01T00:05:00Z"})
    reply("deliver", TICKLER_NOW="2030-01-01T00:10Z", **variables)
    for tickler in reply("list", TICKLER_NOW="2030-01-01T00:10Z", **variables)["ticklers"]:
        assert words[tickler["title"]] in json.dumps(tickler.get("log")), (tickler, notes)
    print("gh's checks, reviews, issues and a first release each ended their wait")
