"""Web search through Tavily or SearXNG. Both are called over plain HTTP, where no failure can hide."""

import re
from typing import Any, NamedTuple

from citewell.addresses import is_web_address
from citewell.errors import ServiceError, UsageError, how_to_set
from citewell.proxies import transport_of
from citewell.services.calls import Endpoint, with_retries
from citewell.settings import Settings

_TIMEOUT_S = 15
_RESULTS = 5
_LONGEST_QUERY = 400
_LONGEST_RESULT = 6_000


class WebResult(NamedTuple):
    url: str
    title: str
    text: str


class WebSearch:
    def __init__(self, service: str, settings: Settings) -> None:
        timeout_s = settings.timeout or _TIMEOUT_S
        self._is_tavily = service == "tavily"
        if self._is_tavily:
            url, key = settings.tavily_base_url or "https://api.tavily.com", settings.tavily_api_key
            self.endpoint = Endpoint("Tavily", url, "TAVILY_BASE_URL", timeout_s, "TAVILY_API_KEY", key)
        else:
            self.endpoint = Endpoint("SearXNG", settings.searxng_url or "", "SEARXNG_URL", timeout_s)

    def check_settings(self) -> None:
        if not self._is_tavily and not self.endpoint.url:
            raise ServiceError(
                "Web search is on, and has no service. "
                f"Run: {how_to_set('TAVILY_API_KEY', 'your-key')}, "
                f"or: {how_to_set('SEARXNG_URL', 'http://your-server')}"
            )
        self.endpoint.checked_url()
        if self._is_tavily:
            self.endpoint.checked_key()

    def search(self, query: str) -> list[WebResult]:
        """An empty list means that nothing was found. A search that could not run raises."""
        self.check_settings()
        if len(query) > _LONGEST_QUERY:
            query = query[-_LONGEST_QUERY:].partition(" ")[2]  # a long question mostly asks at its end
        reply = with_retries(lambda: self._request(query))
        if not isinstance(reply, dict) or not isinstance(reply.get("results"), list):
            raise self.endpoint.garbled()
        if not reply["results"] and (failed := reply.get("unresponsive_engines")):
            raise ServiceError(f"SearXNG's engines failed ({self.endpoint.quoted(failed)}). Try again later.")
        results = [
            WebResult(entry["url"], str(entry.get("title") or ""), str(entry["content"])[:_LONGEST_RESULT])
            for entry in reply["results"]
            if isinstance(entry, dict) and entry.get("content") and is_web_address(str(entry.get("url")))
        ]
        return results[:_RESULTS]

    def _request(self, query: str) -> Any:
        import httpx

        endpoint = self.endpoint
        url = endpoint.checked_url().removesuffix("/search") + "/search"
        try:
            with httpx.Client(transport=transport_of(httpx), timeout=endpoint.timeout_s) as client:
                if self._is_tavily:
                    headers = {"Authorization": f"Bearer {endpoint.checked_key()}"}
                    body = {"query": query, "max_results": _RESULTS, "search_depth": "basic"}
                    response = client.post(url, json=body, headers=headers)
                else:
                    # SearXNG takes a word that starts with one of these as a command, and may redirect on it.
                    plain = re.sub(r"(?<!\S)[!:<]+", "", query)
                    response = client.get(url, params={"q": plain, "format": "json"})
            if response.status_code != 200:
                raise self._refusal(response)
            return response.json()
        except httpx.TimeoutException:
            raise endpoint.timed_out() from None
        except (httpx.HTTPError, httpx.InvalidURL) as exc:
            raise endpoint.unreachable(exc) from None
        except ValueError:
            raise endpoint.garbled() from None

    def _refusal(self, response: Any) -> ServiceError:
        if not self._is_tavily and response.status_code == 403:
            return ServiceError("SearXNG has JSON turned off. Add json to search.formats in its settings.yml.")
        if self._is_tavily and response.status_code in (432, 433):
            return ServiceError("The Tavily plan's limit is reached. Raise it, or wait for the next month.")
        remark = re.search(r'"error":\s*"([^"]*)', response.text)
        return self.endpoint.refusal(response.status_code, remark[1] if remark else "", response.headers)


def chosen_web_search(settings: Settings) -> WebSearch | None:
    """None unless the user turned it on. A key alone changes nothing."""
    choice = settings.web.strip().lower() if isinstance(settings.web, str) else settings.web
    if choice is True:
        choice = "tavily" if settings.tavily_api_key and not settings.searxng_url else "searxng"
    if not choice or choice == "none":
        return None
    if choice not in ("tavily", "searxng"):
        raise UsageError("That is no web search (CITEWELL_WEB). Give tavily, searxng, true or false.")
    return WebSearch(choice, settings)
