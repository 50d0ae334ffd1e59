"""The people who may use a server. Of a token, only its hash is stored."""

import hashlib
import secrets
import unicodedata
import uuid
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from itertools import count
from typing import Any, get_args

import sqlalchemy as sa

from citewell import remedies
from citewell.domain import Act, User, UserWithToken
from citewell.errors import NotFoundError, UsageError
from citewell.people import ADMINISTRATOR, Person, Role, acting, acting_as
from citewell.settings import checked_collection
from citewell.store.activity import WHOLE_STORE, record
from citewell.store.database import Database
from citewell.store.tables import collections, tokens, users

TOKEN_PREFIX = "cw_"

_LONGEST_NAME = 100
_SIGNED_IN_FOR = timedelta(hours=12)


class Users:
    """`home` is the collection of a reader or an editor for whom none is named."""

    def __init__(self, database: Database, home: str) -> None:
        self._database, self._home = database, home

    def add(self, name: str, role: str = "reader", collections: str | Sequence[str] = ()) -> UserWithToken:
        """The token cannot be shown again."""
        name = _checked_name(name)
        with self._database.write() as connection:
            if taken := _named(connection, name):
                raise UsageError(f"There is a user '{taken.name}' already. Give another name.")
            rights = self._rights(connection, _checked_role(role), collections)
            _insert(connection, user_id := uuid.uuid4().hex, name, rights, signs_in=False)
            user = _described(_existing(connection, name))
            record(connection, WHOLE_STORE, "added the user", [_with_rights(user)])
            return UserWithToken(**dict(user), token=_new_token(connection, user_id))

    def all(self) -> list[User]:
        with self._database.read() as connection:
            return [*map(_described, connection.execute(sa.select(users).order_by(users.c.key)))]

    def change(self, name: str, role: str | None = None, collections: str | Sequence[str] | None = None) -> User:
        """What is not given stays, and so do their token and their history."""
        with self._database.write() as connection:
            row = _with_a_token(connection, name)
            if not (role or collections):
                raise UsageError("There is nothing to change. Give another role, or other collections.")
            new_role = _checked_role(role) if role else _person(row).role
            if row.id == acting().id and new_role != "admin":
                raise UsageError("You cannot take away your own rights. Ask another administrator.")
            if not (collections or row.roles or new_role == "admin"):
                raise UsageError(f"{row.name} would have no collection. Name one.")
            rights = self._rights(connection, new_role, collections or [*row.roles])
            connection.execute(users.update().filter_by(id=row.id).values(rights))
            user = _described(_existing(connection, name))
            record(connection, WHOLE_STORE, "changed the user", [_with_rights(user)])
            return user

    def renew(self, name: str) -> UserWithToken:
        """A new token, in place of the one before."""
        with self._database.write() as connection:
            row = _with_a_token(connection, name)
            connection.execute(tokens.delete().filter_by(user_id=row.id))
            record(connection, WHOLE_STORE, "renewed the token of", [row.name])
            return UserWithToken(**dict(_described(row)), token=_new_token(connection, row.id))

    def remove(self, name: str) -> User:
        """A later user of the same name does not get their history."""
        with self._database.write() as connection:
            if (row := _existing(connection, name)).id == acting().id:
                raise UsageError("You cannot remove yourself. Ask another administrator.")
            connection.execute(users.delete().filter_by(id=row.id))
            record(connection, WHOLE_STORE, "removed the user", [row.name])
            return _described(row)

    def _rights(self, connection: sa.Connection, role: Role, named: str | Sequence[str]) -> dict[str, Any]:
        stored = [*connection.scalars(sa.select(collections.c.name))]
        spellings = {each.casefold(): each for each in stored}
        typed = [checked_collection(each.strip()) for each in ([named] if isinstance(named, str) else named)]
        chosen = [each if each in stored else spellings.get(each.casefold(), each) for each in typed or [self._home]]
        return {"is_admin": role == "admin", "roles": {} if role == "admin" else dict.fromkeys(chosen, role)}


class Callers:
    """What a server needs to know of the users."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def exist(self) -> bool:
        with self._database.read() as connection:
            return connection.scalar(sa.select(users.c.id).limit(1)) is not None

    def holder_of(self, token: str) -> Person | None:
        is_valid = tokens.c.expires_at.is_(None) | (tokens.c.expires_at > datetime.now(UTC))
        query = sa.select(users).join(tokens).where(tokens.c.hash == _hash_of(token), is_valid)
        with self._database.read() as connection:
            row = connection.execute(query).first()
        return _person(row) if row else None

    def editors_of(self, collection: str) -> list[str]:
        with self._database.read() as connection:
            people = map(_person, connection.execute(sa.select(users).order_by(users.c.key)))
            return [each.name for each in people if each.may("editor", collection)]

    def sign_in(self, person: Person) -> str:
        """Takes an identity provider's word for their rights, in their other sessions too. Gives a token."""
        now, rights = datetime.now(UTC), {"is_admin": person.is_admin, "roles": dict(person.roles)}
        with self._database.write() as connection:
            connection.execute(tokens.delete().where(tokens.c.expires_at < now))
            own = sa.select(users).filter_by(id=person.id)
            if before := connection.execute(own).first():
                connection.execute(users.update().filter_by(id=person.id).values(rights))
            else:
                _insert(connection, person.id, _free_name(connection, person.name), rights, signs_in=True)
            if (row := connection.execute(own).one()) != before:
                with acting_as(Person("", "the identity provider")):
                    act: Act = "changed the user" if before else "added the user"
                    record(connection, WHOLE_STORE, act, [_with_rights(_described(row))])
            return _new_token(connection, person.id, now + _SIGNED_IN_FOR)

    def sign_out(self, token: str) -> None:
        """A token that an administrator gave out stays valid."""
        with self._database.write() as connection:
            connection.execute(tokens.delete().filter_by(hash=_hash_of(token)).where(tokens.c.expires_at.is_not(None)))

    def shut_out(self, user_id: str) -> None:
        with self._database.write() as connection:
            connection.execute(users.delete().filter_by(id=user_id))


def revoke_collection(connection: sa.Connection, name: str) -> None:
    """Or a later collection of the same name would be open to them."""
    for row in connection.execute(sa.select(users)).all():
        if name in row.roles:
            left = {each: role for each, role in row.roles.items() if each != name}
            connection.execute(users.update().filter_by(id=row.id).values(roles=left))


def _checked_name(typed: str) -> str:
    name = " ".join(unicodedata.normalize("NFC", typed).split())
    if not (0 < len(name) <= _LONGEST_NAME and name.isprintable() and name[0].isalnum()) or "/" in name:
        rule = f"Use up to {_LONGEST_NAME} characters, with no slash, and start with a letter or a digit"
        raise UsageError(f"That is no name for a user. {rule}.")
    if _is_reserved(name):
        raise UsageError(f"'{ADMINISTRATOR}' is the name of whoever runs the server. Give another name.")
    return name


def _is_reserved(name: str) -> bool:
    return _key_of(name).partition(" (")[0] == ADMINISTRATOR


def _checked_role(typed: str) -> Role:
    wanted = typed.strip().lower().replace(ADMINISTRATOR, "admin")
    role: Role | None = next((each for each in get_args(Role) if each == wanted), None)
    if not role:
        raise UsageError("That is no role. Give reader, editor or admin.")
    return role


def _free_name(connection: sa.Connection, wanted: str) -> str:
    """Two people of one name must not pass for each other."""
    name = " ".join("".join(each for each in wanted if each.isprintable() and each != "/").split())[:_LONGEST_NAME]
    name = f"user {name}".strip() if _is_reserved(name) or not name else name
    names = (name if number == 1 else f"{name} ({number})" for number in count(1))
    return next(each for each in names if not _named(connection, each))


def _key_of(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def _named(connection: sa.Connection, name: str) -> sa.Row[Any] | None:
    return connection.execute(sa.select(users).filter_by(key=_key_of(name))).first() if name.isprintable() else None


def _existing(connection: sa.Connection, name: str) -> sa.Row[Any]:
    if row := _named(connection, name):
        return row
    raise NotFoundError(f"There is no user of that name. {remedies.LIST_USERS()}")


def _with_a_token(connection: sa.Connection, name: str) -> sa.Row[Any]:
    if (row := _existing(connection, name)).signs_in:
        raise UsageError(
            f"{row.name} signs in with a work account, so they have no token, and their groups decide their role."
        )
    return row


def _insert(connection: sa.Connection, user_id: str, name: str, rights: dict[str, Any], *, signs_in: bool) -> None:
    user = {"id": user_id, "name": name, "key": _key_of(name), "signs_in": signs_in, "added_at": datetime.now(UTC)}
    connection.execute(users.insert().values(user | rights))


def _new_token(connection: sa.Connection, user_id: str, expires_at: datetime | None = None) -> str:
    token = TOKEN_PREFIX + secrets.token_urlsafe(32)
    connection.execute(tokens.insert().values(hash=_hash_of(token), user_id=user_id, expires_at=expires_at))
    return token


def _hash_of(token: str) -> str:
    """256 random bits cannot be guessed, so they need no slow hash."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def _person(row: sa.Row[Any]) -> Person:
    return Person(row.id, row.name, row.is_admin, row.roles)


def _described(row: sa.Row[Any]) -> User:
    role = _person(row).role
    return User(
        name=row.name,
        role=role,
        collections=[*row.roles],
        roles=row.roles,
        signs_in=row.signs_in,
        added_at=row.added_at,
    )


def _with_rights(user: User) -> str:
    return f"{user.name} ({user.rights})"
