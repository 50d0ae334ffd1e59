"""The routes that show a stored document."""

from typing import Annotated
from urllib.parse import unquote

from fastapi import APIRouter, Depends, Header, Query, Response
from pydantic import Field

from citewell.documents.display import Piece
from citewell.documents.outline import Span
from citewell.jobs.showing import MOST_MATCHES, Area, Contents, SourceView, Stretch
from citewell.server.wiring import TheDesk, TheWorkspace

router = APIRouter(prefix="/sources/{version}")


async def _password(
    document_password: Annotated[str, Header(description="Of a protected PDF, percent-encoded.")] = "",
) -> str | None:
    return unquote(document_password) or None


async def _spans(
    span: Annotated[
        list[Annotated[str, Field(pattern=r"^[0-9]{1,9}-[0-9]{1,9}$")]] | None,
        Query(max_length=MOST_MATCHES, description="What to mark, as START-END."),
    ] = None,
) -> list[Span]:
    return [(int(start), int(end)) for start, _, end in (each.partition("-") for each in span or ())]


_Password = Annotated[str | None, Depends(_password)]
_Spans = Annotated[list[Span], Depends(_spans)]


@router.get("")
def source(version: str, start: int, end: int, password: _Password, workspace: TheWorkspace) -> SourceView:
    """A citation's quote within its document."""
    return workspace.showing.around(version, start, end, password)


@router.get("/parts")
def contents(version: str, password: _Password, workspace: TheWorkspace, start: int = 0, end: int = 0) -> Contents:
    """The document's parts and pages, and those that a quote lies in."""
    return workspace.showing.contents(version, start, end, password)


@router.get("/parts/{number}")
def part(version: str, number: int, spans: _Spans, workspace: TheWorkspace) -> list[Piece]:
    """A part's headings, paragraphs, items, rows and code."""
    return workspace.showing.part(version, number, spans)


@router.get("/matches")
def matches(version: str, q: Annotated[str, Query(max_length=200)], workspace: TheWorkspace) -> list[Stretch]:
    """Where a phrase stands in the document."""
    return workspace.showing.matches(version, q)


@router.get("/pages/{number}", response_class=Response, responses={200: {"content": {"image/png": {}}}})
async def page(version: str, number: int, password: _Password, workspace: TheWorkspace, desk: TheDesk) -> Response:
    """A page of a PDF or a scan, as a picture."""
    return Response(await desk.run(lambda: workspace.showing.page(version, number, password)), media_type="image/png")


@router.get("/pages/{number}/boxes")
async def boxes(
    version: str, number: int, spans: _Spans, password: _Password, workspace: TheWorkspace, desk: TheDesk
) -> list[list[Area]]:
    """For each span, its boxes on the page: left, top, width and height, as shares of the page."""
    return await desk.run(lambda: workspace.showing.boxes(version, number, spans, password))
