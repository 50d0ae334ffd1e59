"""The settings of an OpenID Connect provider, and the rights that its groups give."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, ConfigDict, TypeAdapter, ValidationError

from citewell.addresses import is_loopback, is_web_address
from citewell.errors import UsageError
from citewell.people import Person, Role
from citewell.settings import Settings, checked_collection

DISCOVERY = "/.well-known/openid-configuration"

_GROUPS_LOOK_SO = (
    'Write it as {"staff": {"role": "reader", "collections": ["default"]}, "it": {"role": "admin"}}, '
    "with reader, editor or admin."
)


class _Rights(BaseModel):
    model_config = ConfigDict(extra="forbid")

    role: Role
    collections: list[Annotated[str, AfterValidator(checked_collection)]] = []


@dataclass(frozen=True)
class Provider:
    """`home` is the collection of a group for which none is named."""

    issuer: str
    client_id: str
    client_secret: str = field(repr=False)
    scopes: str
    groups_claim: str
    groups: Mapping[str, _Rights]
    home: str

    @classmethod
    def named_in(cls, settings: Settings) -> Self | None:
        secret = settings.oidc_client_secret.get_secret_value() if settings.oidc_client_secret else ""
        issuer, client_id = settings.oidc_issuer.strip().removesuffix(DISCOVERY), settings.oidc_client_id.strip()
        given = {"ISSUER": issuer, "CLIENT_ID": client_id, "CLIENT_SECRET": secret, "GROUPS": settings.oidc_groups}
        if not any(given.values()):
            return None
        if missing := [f"CITEWELL_OIDC_{name}" for name, value in given.items() if not value]:
            raise UsageError(f"Signing in is set up only in part. Set {' and '.join(missing)} too.")
        if not (
            is_web_address(issuer) and (issuer.startswith("https:") or is_loopback(urlsplit(issuer).hostname or ""))
        ):
            raise UsageError("CITEWELL_OIDC_ISSUER does not start with https://. Copy it from your identity provider.")
        try:
            groups = TypeAdapter(dict[str, _Rights]).validate_json(settings.oidc_groups)
        except (ValidationError, UsageError):
            raise UsageError(f"CITEWELL_OIDC_GROUPS is not valid. {_GROUPS_LOOK_SO}") from None
        scopes = " ".join(dict.fromkeys(["openid", *settings.oidc_scopes.split()]))
        return cls(issuer, client_id, secret.strip(), scopes, settings.oidc_groups_claim, groups, settings.collection)

    def person_in(self, claims: Mapping[str, Any]) -> Person:
        """In each collection they have the highest role that one of their groups gives, which may be none."""
        listed = claims.get(self.groups_claim)
        names = listed if isinstance(listed, list) else [listed]
        theirs = [rights for group, rights in self.groups.items() if group in names]
        roles: dict[str, Role] = {}
        for rights in sorted(theirs, key=lambda each: each.role == "editor"):
            roles |= dict.fromkeys(rights.collections or [self.home], rights.role)
        is_admin = any(each.role == "admin" for each in theirs)
        # Only the subject never passes to someone else, as a name or an address may.
        user_id = hashlib.sha256(f"{self.issuer.rstrip('/')} {claims['sub']}".encode()).hexdigest()[:32]
        name = claims.get("email") or claims.get("preferred_username") or claims["sub"]
        return Person(user_id, str(name), is_admin, {} if is_admin else roles)
