"""20 clients make 500 requests beside an ingest, while another process times `health`.

python benchmarks/serving.py DATA
"""

import argparse
import http.client
import multiprocessing
import random
import statistics
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from sets import load_set

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from conftest import Served

CLIENTS, REQUESTS = 20, 500
MIX = {"ask": 5, "explain": 1, "search": 2, "verify": 1, "history": 1}
PROBE_EVERY_S = 0.05


def probe(url: str, stop, results) -> None:
    connection, seconds = http.client.HTTPConnection(url.removeprefix("http://")), []
    while not stop.wait(PROBE_EVERY_S):
        started = time.perf_counter()
        connection.request("GET", "/api/health")
        assert connection.getresponse().read() == b'{"status":"ok"}'
        seconds.append(time.perf_counter() - started)
    results.put(seconds)


def health_during(url: str, work) -> dict[str, float]:
    context = multiprocessing.get_context("fork")
    stop, results = context.Event(), context.Queue()
    context.Process(target=probe, args=(url, stop, results)).start()
    try:
        work()
    finally:
        stop.set()
    ms = [1000 * each for each in results.get()]
    cuts = statistics.quantiles(ms, n=100)
    return {"median": cuts[49], "mean": statistics.mean(ms), "95%": cuts[94], "99%": cuts[98], "worst": max(ms)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--requests", type=int, default=REQUESTS)
    options = parser.parse_args()
    policies, rows = load_set("everyday", options.data)
    articles = {file.name: file.read_bytes() for file in load_set("squad2", options.data).docs.iterdir()}
    routes = random.Random(0).choices([*MIX], [*MIX.values()], k=options.requests)
    replies, added = [], []

    with tempfile.TemporaryDirectory() as folder, Served(Path(folder, "home"), "--docs", policies.resolve()) as served:

        def request(number: int):
            route, text = routes[number], rows[number % len(rows)]["question"]
            if route == "history":
                return served.api.get("history?limit=100")
            return served.api.post(route, json={{"search": "query", "verify": "text"}.get(route, "question"): text})

        def load() -> None:
            sent = served.api.post("documents", files=[("files", each) for each in articles.items()])
            with ThreadPoolExecutor(CLIENTS) as pool:
                replies.extend(pool.map(request, range(options.requests)))
            added.extend(served.until(f"uploads/{sent.json()['id']}")["report"]["added"])

        first = served.api.post("ask", json={"question": "How often are backups made?"}).json()["id"]
        idle = health_during(served.url, lambda: time.sleep(20))
        started = time.perf_counter()
        busy = health_during(served.url, load)
        seconds, stored = time.perf_counter() - started, {line["id"] for line in served.api.get("history").json()}

    given = [
        reply.json().get("id") for route, reply in zip(routes, replies, strict=True) if route in ("ask", "explain")
    ]
    print(
        f"{seconds:.0f} s; statuses {dict(Counter(reply.status_code for reply in replies))}; {len(added)} files added"
    )
    print(f"history: {len(stored - {first})} rows for {len(given)} answers, {len({*given} - stored)} lost")
    for name in idle:
        print(
            f"health, {name}: {busy[name]:.2f} ms against {idle[name]:.2f} ms idle, ratio {busy[name] / idle[name]:.1f}"
        )


if __name__ == "__main__":
    main()
