"""What each role may do, for the API, /v1 and the web app."""

from fastapi import Request

from citewell.errors import ForbiddenError, NotFoundError
from citewell.jobs.workspace import Workspace
from citewell.jobs.workspaces import Workspaces
from citewell.language.words import word_set
from citewell.people import Role, acting, includes

# By the names of the routes' functions. One that is not listed is for those who run the server.
_ROUTES: dict[Role, str] = {
    "reader": """
        ask stop_run verify search history history_entry delete_history
        explain lesson_as_markdown quiz due_questions quiz_reply
        list_documents source contents part matches page boxes
        setup list_collections fetch_models sign_out
        models model chat_completions unknown
    """,
    "editor": """
        upload_documents unlock_document remove_document list_uploads upload delete_upload read_folder stop_work
        preview_questionnaire upload_questionnaire list_questionnaires progress delete_questionnaire refill download
        rows row edit_row undo_edit withdraw_approval keep_to_this_form approve assign list_editors
        list_approvals change_approval withdraw_answer restore_approval
        review reviews unanswered list_activity
    """,
    # A sample is drawn from everyone's questions.
    "admin": "draw_sample tally calibrate reset_calibration",
}
_ROLE_FOR = {name: role for role, names in _ROUTES.items() for name in word_set(names)}
_REFUSALS: dict[Role, str] = {
    "editor": "Only an editor can do that. Ask an administrator for that role.",
    "admin": "Only an administrator can do that. Ask one.",
}


def runs_the_server(request: Request) -> bool:
    """A server that needs no token takes everyone for the administrator of its collections, but not of itself."""
    return acting().is_admin and bool(request.state.is_vouched_for)


async def check_route(request: Request) -> None:
    """Before every route, whichever collection it is for."""
    if not includes(acting().role, needed := _role_for(request)):
        raise ForbiddenError(_REFUSALS[needed])
    if request.scope["route"].name not in _ROLE_FOR and not runs_the_server(request):
        raise ForbiddenError("Only someone at the server's own machine, or with its token, can do that.")


def check_role(needed: Role, collection: str) -> None:
    if not acting().may(needed, collection):
        raise ForbiddenError(_REFUSALS[needed])


def collections_for(workspaces: Workspaces) -> dict[str, int]:
    """The caller's, with their numbers of documents. The first is the one that a request need not name."""
    person, offered = acting(), workspaces.offered()
    given = {name: offered.get(name, 0) for name in person.roles} if workspaces.offers_all else {}
    return {name: size for name, size in offered.items() if person.may("reader", name)} | given


def workspace_for(request: Request, name: str | None) -> Workspace:
    """Another's collection is refused in the very words for one that does not exist."""
    workspaces: Workspaces = request.app.state.workspaces
    own = workspaces.settings.collection
    if (name or own) == own and acting().may("reader", own):
        name = own  # most requests, which are spared the counting
    elif not (theirs := collections_for(workspaces)) and not name:
        raise ForbiddenError("You have no collection on this server. Ask an administrator for one.")
    elif (name := name or next(iter(theirs))) not in theirs:
        raise NotFoundError("There is no such collection. It may have been deleted.")
    check_role(_role_for(request), name)
    return workspaces.of(name)


def _role_for(request: Request) -> Role:
    return _ROLE_FOR.get(request.scope["route"].name, "admin")
