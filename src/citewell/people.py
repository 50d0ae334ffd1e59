"""Who is acting, and what they may do in each collection."""

import getpass
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache
from typing import Literal, get_args

# Each may do all that those before it may.
Role = Literal["reader", "editor", "admin"]

ADMINISTRATOR = "administrator"


@dataclass(frozen=True)
class Person:
    """`id` is empty for whoever holds the store itself or the server's own token."""

    id: str
    name: str
    is_admin: bool = False
    roles: Mapping[str, Role] = field(default_factory=dict)

    @property
    def role(self) -> Role:
        """The highest, in any collection."""
        return "admin" if self.is_admin else "editor" if "editor" in self.roles.values() else "reader"

    def may(self, role: Role, collection: str) -> bool:
        own = "admin" if self.is_admin else self.roles.get(collection)
        return own is not None and includes(own, role)


def includes(held: Role, needed: Role) -> bool:
    return get_args(Role).index(held) >= get_args(Role).index(needed)


_acting: ContextVar[Person | None] = ContextVar("acting", default=None)


def acting() -> Person:
    """In a server's request, its caller. Anywhere else, whoever runs the program."""
    return _acting.get() or _at_this_machine()


@contextmanager
def acting_as(person: Person) -> Iterator[None]:
    """Work that is handed to another thread must take the context along."""
    before = _acting.set(person)
    try:
        yield
    finally:
        _acting.reset(before)


@cache
def _at_this_machine() -> Person:
    try:
        return Person("", f"{ADMINISTRATOR} ({getpass.getuser()})", is_admin=True)
    except (KeyError, OSError, ImportError):  # a container's user may have no name
        return Person("", ADMINISTRATOR, is_admin=True)
