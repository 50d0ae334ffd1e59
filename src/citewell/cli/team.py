"""The commands for a team: `citewell users` and `citewell activity`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from citewell.cli.console import err, out, say, show_json, show_notes
from citewell.cli.options import STORE, Flags, completing, go_to_subcommand, taking

if TYPE_CHECKING:
    from citewell import Citewell, User

users_app = typer.Typer(rich_markup_mode=None)

_Name = Annotated[str, typer.Argument(help="The user's name, in any letter case.")]
_ROLE = typer.Option(
    metavar="ROLE", autocompletion=completing("reader", "editor", "admin"), help="reader, editor or admin."
)
_Collections = Annotated[
    list[str] | None,
    typer.Option("--collection", "-c", metavar="NAME", help="A collection of theirs. Give it once for each."),
]


@users_app.callback(invoke_without_command=True)
@taking("home", "as_json")
def _users(flags: Flags, context: typer.Context) -> None:
    """Add, list and remove the people who may use the server."""
    go_to_subcommand(context, list_users, flags)


@users_app.command()
@taking("docs_of", "home", "as_json")
def add(flags: Flags, name: _Name, role: Annotated[str, _ROLE] = "reader", collections: _Collections = None) -> None:
    """Add a user, and print their token once. From the first user on, the server asks everyone for a token."""
    with flags.opened() as citewell:
        user = citewell.users.add(name, role, _named(collections, flags.chosen_collection))
        if flags.as_json:
            show_json(user)
        else:
            say(out, f"Added {user.name}: {user.rights}. This token is shown only now:")
            print(user.token)
        _note_oddities(citewell, user, collections)
        if [each.role for each in citewell.users.all()] in (["reader"], ["editor"]):
            own = "For yourself, set CITEWELL_TOKEN or run: citewell users add NAME --role admin"
            show_notes(err, [f"The server now asks everyone for a token. {own}"])


@users_app.command("list")
@taking("home", "as_json")
def list_users(flags: Flags) -> None:
    """List the users, with their roles and collections."""
    with flags.opened() as citewell:
        users = citewell.users.all()
        if flags.as_json:
            return show_json(users)
        for user in users:
            say(out, (user.name, "bold"), f"  {user.rights}", ("  signs in with a work account" * user.signs_in, "dim"))
        if not users:
            say(out, "There are no users. Add one with: citewell users add NAME --role admin")
    return None


@users_app.command()
@taking("docs_of", "home", "as_json")
def change(
    flags: Flags, name: _Name, role: Annotated[str | None, _ROLE] = None, collections: _Collections = None
) -> None:
    """Give a user another role, or other collections. Their token and their history stay."""
    with flags.opened() as citewell:
        user = citewell.users.change(name, role, _named(collections, flags.chosen_collection))
        show_json(user) if flags.as_json else say(out, f"Changed {user.name}: {user.rights}.")
        _note_oddities(citewell, user, collections)


@users_app.command()
@taking("home", "as_json")
def renew(flags: Flags, name: _Name) -> None:
    """Print a new token for a user. The one before stops working."""
    with flags.opened() as citewell:
        user = citewell.users.renew(name)
        if flags.as_json:
            show_json(user)
        else:
            say(out, f"The new token of {user.name} is shown only now:")
            print(user.token)


@users_app.command()
@taking("home", "as_json")
def remove(flags: Flags, name: _Name) -> None:
    """Remove a user. Their token stops working at once."""
    with flags.opened() as citewell:
        user = citewell.users.remove(name)
        show_json({"removed": user.name}) if flags.as_json else say(out, f"Removed {user.name}.")
        if not citewell.users.all():
            show_notes(err, ["That was the last user. A running server asks for a token until it is started again."])


@taking(*STORE, "docs_of")
def activity(
    flags: Flags,
    limit: Annotated[int, typer.Option("--limit", "-n", metavar="N", min=1, help="How many to show.")] = 100,
) -> None:
    """Show who approved, edited, removed or purged what, newest first."""
    with flags.opened() as citewell:
        deeds = citewell.activity(limit)
        if flags.as_json:
            return show_json(deeds)
        for deed in deeds:
            time, subject = f"{deed.at.astimezone():%Y-%m-%d %H:%M}  ", " ".join(deed.subject.split())
            say(out, (time, "dim"), (deed.person, "bold"), f" {deed.act}: {subject}")
        if not deeds:
            say(out, f"Nothing has been approved, edited or removed in '{citewell.collection}'.")
    return None


def _named(collections: Sequence[str] | None, of_a_folder: str | None) -> list[str]:
    """No collection's name has a comma."""
    names = [name for each in collections or () for name in each.split(",") if name.strip()]
    return [*names, of_a_folder] if of_a_folder else names


def _note_oddities(citewell: "Citewell", user: "User", named: Sequence[str] | None) -> None:
    stored = citewell.collections()
    show_notes(err, [f"There is no collection '{name}' yet." for name in user.collections if name not in stored])
    if named and user.role == "admin":
        show_notes(err, ["An administrator has every collection. To keep someone to some, give --role editor."])
