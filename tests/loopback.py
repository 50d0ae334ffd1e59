"""One loopback server that plays Groq, OpenAI, Ollama, Tavily, SearXNG, LangSmith and any web site."""

import json
import re
import threading
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qs, urlsplit


class Http(NamedTuple):
    """A reply exactly as given. The status 0 drops the connection, and `hangs` waits until the test ends."""

    status: int
    body: object = ""
    headers: tuple = ()
    hangs: bool = False


class CutOff(NamedTuple):
    text: str


class Seen(NamedTuple):
    path: str
    headers: dict
    body: object


def groq_error(status, code, message, headers=(), **more):
    return Http(status, {"error": {"message": message, "type": "invalid_request_error", "code": code, **more}}, headers)


def grading(about="", enough=True, route="documents", calculate=False, **looks):
    """Passages that hold `about` are relevant. With None, none is. `looks` go by how to look."""

    def reply(data):
        grades = {each["id"]: about is not None and about in each["text"] for each in data["passages"]}
        asked = [{"how": how, "what": what} for how, whats in looks.items() for what in whats]
        return grades | {"enough": enough, "route": route, "calculate": calculate, "looks": asked}

    return reply


def sentences_in(data):
    """By their ids, each with what follows it up to the next."""
    pieces = [re.split(r"\[(s\d+)\] ", each["text"])[1:] for each in data.get("documents") or data.get("sources", [])]
    return {name: text.strip() for each in pieces for name, text in zip(each[::2], each[1::2], strict=True)}


def citing(data, words):
    return [name for name, text in sentences_in(data).items() if words in text]


def _closest(data, claim):
    def shared(pair):
        return len({*re.findall(r"\w+", pair[1].split("\n#")[0].lower())} & {*re.findall(r"\w+", claim.lower())})

    return [max(sentences_in(data).items(), key=shared)[0]] if sentences_in(data) else []


def writing(*claims, **fields):
    """A claim is its text, citing the sentence most like it, or its text and words of the sentences that it cites."""

    def reply(data):
        pairs = [(claim,) if isinstance(claim, str) else claim for claim in claims]
        cited = [
            {
                "text": text,
                "sentences": [name for words in each for name in citing(data, words)] if each else _closest(data, text),
            }
            for text, *each in pairs
        ]
        return {"claims": cited} | {name: field(data) if callable(field) else field for name, field in fields.items()}

    return reply


def judging(reject=None, addresses=True, remarks="Sound.", overrules=False, conflict=(), **fields):
    """It upholds each doubt of the local checks, unless it `overrules` them."""

    def reply(data):
        *claims, denial = data["claims"]
        grounded = {
            name: not (reject and reject in each["claim"]) and (overrules or "doubt" not in each)
            for name, each in data["claims"].items()
        }
        doubts = [] if overrules else data.get("doubts", [])
        rivals = [doubt.split('"')[1] for doubt in doubts if "may disagree" in doubt]
        named = [name for words in [*conflict, *rivals] for name in citing(data, words)]
        return grounded | {
            denial: False,
            "conflict": data["claims"][claims[0]]["sentences"][:1] * bool(rivals) + named,
            "addresses_question": addresses and all("may disagree" in doubt for doubt in doubts),
            "remarks": remarks,
            **fields,
        }

    return reply


def approving_everything(data):
    return dict.fromkeys(data["claims"], True) | {"addresses_question": True}


def verdicts(**criticisms):
    """A part with a criticism is not accurate."""
    return {
        part: {"criticism": criticisms.get(part, ""), "accurate": part not in criticisms, "complete": True}
        for part in ("explanation", "simplification", "example")
    }


def worked(*steps):
    return {"problem": "Push a 2 kg cart at 3 m/s².", "steps": steps, "result": "That is the force."}


def posed(**fields):
    question = {"question": "What is measured in newtons?", "answer": "Force", "wrong_options": ["Mass", "Speed"]}
    return question | {"reason": "A newton is a unit of force.", "claim": ""} | fields


LESSON = {
    "StudentIntent": {"subject": "Physics: force", "level": "beginner", "help": "concept"},
    "OwnExplanation": {"text": "Force is mass times acceleration: $F = ma$."},
    "Retelling": {"analogy": "A shopping cart", "text": "Force is like a push on a shopping cart."},
    "WorkedExample": worked(r"$F = 2 \times 3 = 6$ N"),
    "LessonVerdict": verdicts(),
}


class Loopback:
    """Replies are queued by a decision's name or by a path. The last one repeats."""

    def __init__(self):
        self.seen = []
        self._queues = defaultdict(list)
        self._closing = threading.Event()
        self.script(Grading=grading(), Judging=judging(), Rewrite={"query": "other words"}, Writing=writing())
        self.script(**LESSON, Restating="")
        outer = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                outer._serve(self)

            do_GET = do_HEAD = do_POST

            def log_message(self, *_):
                pass

        class Server(ThreadingHTTPServer):
            request_queue_size = 64

        self._server = Server(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def close(self):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()

    def script(self, by_path=(), **by_decision):
        for name, replies in (dict(by_path) | by_decision).items():
            self._queues[name] = list(replies) if isinstance(replies, list) else [replies]

    def bodies(self, name):
        return [seen.body for seen in self.seen if name in (seen.path, _decision(seen))]

    def told(self, decision):
        """The data that each call for a decision was given."""
        return [json.loads(body["messages"][-1]["content"]) for body in self.bodies(decision)]

    @property
    def decisions(self):
        return [name for name in map(_decision, self.seen) if name]

    def _serve(self, request):
        address, body = urlsplit(request.path), request.rfile.read(int(request.headers.get("content-length", 0)))
        if request.headers.get("content-type", "").startswith("application/json"):
            body = json.loads(body or "{}")
        seen = Seen(address.path, dict(request.headers), body or parse_qs(address.query))
        self.seen.append(seen)
        reply = self._reply(seen)
        if reply.hangs:
            self._closing.wait()
        if reply.hangs or not reply.status:
            return
        is_json = not isinstance(reply.body, str | bytes)
        content = json.dumps(reply.body) if is_json else reply.body
        request.send_response(reply.status)
        for name, value in (
            {"Content-Type": "application/json" if is_json else "text/html"} | dict(reply.headers)
        ).items():
            request.send_header(name, value)
        request.end_headers()
        if request.command != "HEAD":
            request.wfile.write(content if isinstance(content, bytes) else content.encode())

    def _reply(self, seen):
        decision = _decision(seen)
        queue = self._queues[decision or seen.path] or [Http(404)]
        reply = queue.pop(0) if len(queue) > 1 else queue[0]
        if callable(reply):
            reply = reply(json.loads(seen.body["messages"][-1]["content"]) if decision else seen.body)
        if isinstance(reply, Http):
            return reply
        return Http(200, _completion(seen, reply) if decision else reply)


def _decision(seen):
    if not (isinstance(seen.body, dict) and "messages" in seen.body):
        return None
    name = seen.body["messages"][0]["content"].rpartition("Reply with one JSON object, a ")[2].partition(":")[0]
    return "Writing" if name.endswith("Writing") else name


def _completion(seen, reply):
    is_cut_off = isinstance(reply, CutOff)
    text = reply.text if is_cut_off else reply if isinstance(reply, str) else json.dumps(reply)
    message, reason = {"role": "assistant", "content": text}, "length" if is_cut_off else "stop"
    if seen.path == "/api/chat":
        written = seen.body["options"]["num_predict"] if is_cut_off else 20
        return {
            "message": message,
            "done": True,
            "done_reason": reason,
            "prompt_eval_count": 100,
            "eval_count": written,
        }
    choice = {"index": 0, "message": message, "finish_reason": reason}
    return {"id": "1", "choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 20}}
