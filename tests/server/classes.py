"""Versions of one class. `version(...)` gives the first, with fields changed, added or (as None) removed."""

from typing import Annotated, Literal

from pydantic import BaseModel, SecretStr, create_model

import confiqure as cq

TERMS = cq.Consent(id="site-access", text="You may log in for me.")
WHO = {"user": "u1", "org": "acme"}
WORDY = "We spoke about this last week, and you know what I would like there. " * 8
"""Too long for the local reader, so it goes to the model."""


class Contact(BaseModel):
    mail: str
    role: Literal["sales", "support", "billing"] = "sales"
    fax: str | None = None


class RenamedContact(BaseModel):
    email: Annotated[str, cq.Renamed("mail")]
    role: Annotated[Literal["sales", "help", "billing"], cq.Renamed(members={"help": "support"})] = "sales"
    fax: str | None = None


class LeanContact(BaseModel):
    mail: str
    role: Literal["sales", "billing"] = "sales"


FIELDS = {
    "name": (str, ...),
    "plan": (Literal["basic", "premium", "legacy"], "basic"),
    "note": (str | None, None),
    "terms": (Annotated[bool | None, TERMS], None),
    "password": (SecretStr | None, None),
    "contacts": (list[Contact], []),
}
RENAMES = {
    "name": None,
    "title": (Annotated[str, cq.Renamed("name")], ...),
    "plan": (Annotated[Literal["basic", "pro", "legacy"], cq.Renamed(members={"pro": "premium"})], "basic"),
    "terms": None,
    "access": (Annotated[bool | None, TERMS, cq.Renamed("terms")], None),
    "password": None,
    "passphrase": (Annotated[SecretStr | None, cq.Renamed("password")], None),
    "contacts": None,
    "people": (Annotated[list[RenamedContact], cq.Renamed("contacts")], []),
}


def version(options=None, validators=None, **changes):
    fields = {name: field for name, field in (FIELDS | changes).items() if field}
    made = create_model("Shop", __validators__=validators, **fields)
    return cq.config(**{"end": "/shop"} | (options or {}))(made)
