"""What the docs' fragments take for granted: a host's imports, classes, tools and helpers."""

from types import SimpleNamespace
from typing import Annotated, Literal  # noqa: F401

from fastapi import Depends, FastAPI  # noqa: F401
from pydantic import BaseModel, EmailStr, HttpUrl, SecretStr

import confiqure as cq


class Rating(BaseModel):
    stars: int


class SiteLogin(BaseModel):
    site_url: HttpUrl
    password: SecretStr


@cq.config(end="/suppliers", type="multi")
class Supplier(BaseModel):
    site_url: HttpUrl | None = None
    password: SecretStr | None = None
    rating: Annotated[Rating | None, cq.SystemOnly()] = None


@cq.config(end="/alerts")
class Alerts(BaseModel):
    email: EmailStr


@cq.tool("Rate the supplier's site")
def rate_site(login: SiteLogin) -> Rating:
    return Rating(stars=4)


def on_event(event): ...


def policy(request):
    return "allow"


def current_user(): ...


def get_db(): ...


User = Session = SimpleNamespace
celery = SimpleNamespace(task=lambda function: function)
