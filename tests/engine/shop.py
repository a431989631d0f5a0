"""Classes that several test modules set up."""

from datetime import date, time
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import BaseModel, EmailStr, Field, field_validator, model_validator

import confiqure as cq

WHO = {"user": "u1", "org": "acme"}
UNCLEAR = "hmm, do the needful about that thing we discussed"
"""The reader makes nothing of this, so it goes to the model."""


@cq.config(end="/alerts")
class Alerts(BaseModel):
    email: EmailStr
    backup_email: EmailStr
    digest: Literal["daily", "weekly", "never"]
    sms: bool
    retries: Annotated[int, Field(ge=0, le=10)]
    mobile: Annotated[
        str | None, Field(json_schema_extra={"format": "phone"}), cq.Gate("sms", required=True)
    ] = None
    topics: list[Literal["orders", "returns", "reviews"]] = []
    budget: Annotated[Decimal, Field(ge=0, le=3000, decimal_places=2)] = Decimal(0)
    quiet_from: time | None = None
    renews_on: date | None = None


ALERTS = {
    "email": "a@example.com",
    "backup_email": "b@example.com",
    "digest": "daily",
    "sms": False,
    "retries": 2,
}


@cq.config(end="/prices")
class Prices(BaseModel):
    low: int = 1
    high: int = 100
    note: str = ""
    code: str = "A"

    @field_validator("code")
    @classmethod
    def upper(cls, code):
        if not code.isalpha():
            raise ValueError("A code has letters only.")
        return code.upper()

    @model_validator(mode="after")
    def ordered(self):
        if self.low > self.high:
            raise ValueError("Low must not be above high.")
        return self


async def alerts_chat(app, **values):
    await app.update(Alerts, ALERTS | values, **WHO)
    return await app.chat(Alerts, **WHO, locale="en-US")


def edit(chat, path, value=None, **more):
    return chat.act("edit", path=path, value=value, **more)
