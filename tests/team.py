"""What the tests of a shared server have in common."""

import time

import httpx

from citewell import Citewell


def client_of(served, token, collection=None):
    headers, params = {"Authorization": f"Bearer {token}"}, {"collection": collection} if collection else {}
    return httpx.Client(base_url=f"{served.url}/api/", headers=headers, params=params, timeout=120, trust_env=False)


def token_of(home, name, role, *collections):
    with Citewell(home) as citewell:
        return citewell.users.add(name, role, collections).token


def finished(api, kind, **files):
    """Sends documents or a questionnaire, and waits for the job."""
    job = api.post(kind, files=files).raise_for_status().json()
    path, deadline = f"{'uploads' if kind == 'documents' else kind}/{job['id']}", time.monotonic() + 120
    while (job := api.get(path).json())["status"] not in ("done", "failed"):
        assert time.monotonic() < deadline, job
        time.sleep(0.05)
    assert job["status"] == "done", job
    return job["id"]
