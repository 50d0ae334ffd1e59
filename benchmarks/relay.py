"""A loopback chat server that serves recorded replies, and writes down each request that has none yet.

FOLDER/writer and FOLDER/validator get files of requests, so that one model can write and another judge. Whoever answers
them adds a file to FOLDER/replies, with a line {"id": ..., "reply": {...}} for each request.
"""

import hashlib
import json
import os
import threading
import time
import uuid
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple

WAITING = "the relay has no reply yet"
_CHARACTERS_A_TOKEN = 4
_CHARACTERS_A_FILE = 85_000


class Call(NamedTuple):
    decision: str
    data: dict
    reply: dict
    tokens: int
    key: str


class Relay:
    """Once made, it is the model and the validator of every new `Citewell`. `calls` are those that it answered.

    If it `waits`, a request with no reply is held until one is read, and else it fails. `planted` replies go first.
    """

    def __init__(self, folder: Path, *, waits: bool = False) -> None:
        self.planted: dict[str, dict] = {}
        self._waits = waits
        self.calls: list[Call] = []
        self.lacks: set[str] = set()
        self.replies: dict[str, dict] = {}
        self._folder, self._unwritten, self._written = folder, {}, set()
        for name in "writer", "validator", "replies":
            (folder / name).mkdir(parents=True, exist_ok=True)
        relay = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                status, body = relay._answer(json.loads(self.rfile.read(int(self.headers["content-length"]))))
                self.send_response(status)
                self.send_header("Content-Type", "application/json")
                self.end_headers()
                self.wfile.write(json.dumps(body).encode())

            def log_message(self, *_: object) -> None:
                pass

        ThreadingHTTPServer.request_queue_size = 128
        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        os.environ["OPENAI_BASE_URL"] = f"http://127.0.0.1:{server.server_port}/v1"
        os.environ |= {"CITEWELL_MODEL": "openai:writer", "CITEWELL_VALIDATOR": "openai:validator"}
        self.read_replies()

    def read_replies(self) -> None:
        for file in sorted((self._folder / "replies").glob("*.jsonl")):
            rows = [json.loads(line) for line in file.read_text("utf-8").splitlines() if line.strip()]
            self.replies |= {row["id"]: row["reply"] for row in rows}

    def write_requests(self, *, only_full_files: bool = False) -> None:
        """Requests with the same instructions stand together, under one copy of them."""
        for role in "writer", "validator":
            waiting = sorted((each[1:], key) for key, each in [*self._unwritten.items()] if each[0] == role)
            files, size = [defaultdict(dict)], 0
            for (system, user), key in waiting:
                size += len(user) + len(system) * (system not in files[-1])
                if size > _CHARACTERS_A_FILE and files[-1]:
                    files, size = [*files, defaultdict(dict)], len(user) + len(system)
                files[-1][system][key] = user
            for requests in filter(None, files[: -1 if only_full_files else None]):
                self._write(role, requests)

    def _write(self, role: str, requests: dict[str, dict[str, str]]) -> None:
        lines = []
        for system, users in requests.items():
            lines += [f"===== SYSTEM MESSAGE of the requests below\n{system}\n"]
            lines += [f"--- REQUEST {key}\n{user}\n" for key, user in users.items()]
            self._written |= users.keys()
            for key in users:
                del self._unwritten[key]
        (self._folder / role / f"{uuid.uuid4().hex[:8]}.txt").write_text("\n".join(lines), "utf-8")

    def _answer(self, body: dict) -> tuple[int, dict]:
        system, user = (message["content"] for message in body["messages"])
        data = json.loads(user)
        # A recording must serve on another day too.
        key = hashlib.sha256(json.dumps([system, data | {"today": ""}]).encode()).hexdigest()[:10]
        if key not in self.replies:
            self.lacks.add(key)
            if key not in self._written:
                self._unwritten[key] = body["model"], system, user
            if not self._waits:
                return 400, {"error": {"message": WAITING}}
        while key not in self.replies:
            time.sleep(0.5)
        text = json.dumps(reply := self.planted.get(key, self.replies[key]), ensure_ascii=False)
        used = [len(each) // _CHARACTERS_A_TOKEN for each in (system + user, text)]
        self.calls.append(Call(body["response_format"]["json_schema"]["name"], data, reply, sum(used), key))
        choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": "stop"}
        return 200, {"id": key, "choices": [choice], "usage": {"prompt_tokens": used[0], "completion_tokens": used[1]}}
