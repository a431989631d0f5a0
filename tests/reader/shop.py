"""A class with one field of every kind, and a short way to talk to it."""

from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import BaseModel, EmailStr, Field, HttpUrl, SecretStr

import confiqure as cq
from confiqure.declare.schema import schema_of
from confiqure.playbook.fields import fields_of
from confiqure.reader.read import read
from confiqure.reader.reading import Situation

TODAY = date(2027, 3, 15)


def formatted(name):
    return Annotated[str | None, Field(json_schema_extra={"format": name})]


class Contact(BaseModel):
    name: str
    email: EmailStr


class Bank(BaseModel):
    method: Literal["bank"]
    iban: str


class Cheque(BaseModel):
    method: Literal["cheque"]
    payee: str


class Reminders(BaseModel):
    enabled: bool = False
    days_before: int = Field(3, ge=1, le=60, description="How long before the due date the first one goes")
    max_count: int = Field(2, ge=1, le=10, description="The most reminders for one invoice")


class Shop(BaseModel):
    name: str
    orders_email: EmailStr = Field(description="Where purchase orders go.")
    billing_email: EmailStr | None = None
    plan: Literal["basic", "pro", "enterprise"] = "basic"
    sms_enabled: bool = Field(True, description="Send text messages")
    skip_review: bool = False
    credit_limit: Decimal | None = Field(None, le=100_000)
    retention_days: int = Field(30, ge=1, le=3650, description="How long backups are kept")
    discount: float = Field(0, ge=0, le=1)
    max_weight_kg: float | None = None
    timeout: timedelta | None = None
    site_url: HttpUrl | None = None
    phone: formatted("phone") = None
    country: formatted("country") = None
    currency: formatted("currency") = None
    timezone: formatted("timezone") = None
    renews_on: date | None = None
    opens_at: time | None = None
    launch: datetime | None = None
    tags: list[str] = []
    days: list[Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]] = []
    limits: dict[str, int] = {}
    contacts: list[Contact] = []
    payment: Annotated[Bank | Cheque, Field(discriminator="method")] | None = None
    reminders: Reminders = Reminders()
    password: SecretStr | None = None
    tier: Annotated[Literal["t1", "t2"], cq.Aliases("level", members={"t2": ["gold"]})] = "t1"


ROOT = fields_of(schema_of(Shop, "Shop"))


def say(text, asked=None, values=None, locale="en-US", **more):
    return read(text, Situation(ROOT, values or {}, TODAY, [asked] if asked else [], locale=locale, **more))
