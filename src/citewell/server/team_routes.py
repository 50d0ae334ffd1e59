"""The routes for a team: its users, and what they have done."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request
from pydantic import Field

from citewell.domain import Activity, User, UserWithToken
from citewell.people import Role
from citewell.server.access import token_in
from citewell.server.delivery import MOST_ROWS, Body, Name
from citewell.server.wiring import TheWorkspace, TheWorkspaces
from citewell.store.activity import recent_activity
from citewell.store.users import Users

router = APIRouter()


def _users(workspaces: TheWorkspaces) -> Users:
    return workspaces.own.client.users


_Users = Annotated[Users, Depends(_users)]


class Rights(Body):
    role: Role = "reader"
    collections: list[Name] = Field([], max_length=1000, description="An administrator has them all.")


class NewUser(Rights):
    name: Name = Field(examples=["Reviewer"])


@router.get("/users")
def list_users(users: _Users) -> list[User]:
    return users.all()


@router.post("/users", status_code=201)
def add_user(new: NewUser, users: _Users) -> UserWithToken:
    """The token is shown only now. From the first user on, every request needs one."""
    return users.add(new.name, new.role, new.collections)


@router.put("/users/{name}")
def change_user(name: str, rights: Rights, users: _Users) -> User:
    """Their token and their history stay."""
    return users.change(name, rights.role, rights.collections)


@router.post("/users/{name}/token")
def renew_token(name: str, users: _Users) -> UserWithToken:
    """The one before stops working."""
    return users.renew(name)


@router.delete("/users/{name}", status_code=204)
def remove_user(name: str, users: _Users) -> None:
    """Their next request is refused."""
    users.remove(name)


@router.post("/sign-out", status_code=204)
def sign_out(request: Request, workspaces: TheWorkspaces) -> None:
    """End a session that came from an identity provider. Any other token stays valid."""
    workspaces.callers.sign_out(token_in(request.headers))


@router.get("/editors")
def list_editors(workspace: TheWorkspace) -> list[str]:
    """The names of those to whom a questionnaire's rows can be assigned."""
    return workspace.editors()


@router.get("/activity")
def list_activity(
    workspace: TheWorkspace,
    limit: Annotated[int, Query(ge=1, le=10_000)] = 100,
    offset: Annotated[int, Query(ge=0, le=MOST_ROWS)] = 0,
) -> list[Activity]:
    """Who approved, edited, removed or purged what, newest first."""
    return recent_activity(workspace.engine.database, workspace.collection, limit, offset)
