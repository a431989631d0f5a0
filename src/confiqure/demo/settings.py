"""What the seller sets up by chat."""

from datetime import time
from decimal import Decimal
from typing import Annotated, Literal, Self

from pydantic import BaseModel, EmailStr, Field, HttpUrl, SecretStr, model_validator

import confiqure as cq

Phone = Annotated[str, Field(json_schema_extra={"format": "phone"})]
Money = Annotated[Decimal, Field(gt=0, decimal_places=2)]
Topic = Literal["new_orders", "low_stock", "returns", "reviews", "payouts"]


class QuietHours(BaseModel):
    enabled: bool = False
    """Hold alerts overnight."""
    start: Annotated[time, cq.Gate("quiet_hours.enabled")] = time(22)
    end: Annotated[time, cq.Gate("quiet_hours.enabled")] = time(7)


@cq.config(end="/notifications", data_scope="user", scope="unlimited", tools=["send_test_alert"])
class Notifications(BaseModel):
    """How we tell you what happens in your shop."""

    email: EmailStr
    """Where alerts are sent."""
    digest: Literal["daily", "weekly", "never"]
    """How often you get a summary of sales."""
    sms: Annotated[bool, cq.Aliases("texts", "text messages")]
    """Get a text message for urgent alerts."""
    mobile_number: Annotated[Phone | None, cq.Gate("sms", "Turn SMS on first.", required=True)] = None
    topics: list[Topic] = ["new_orders", "low_stock"]
    """What you want to hear about."""
    team_channel: Annotated[str | None, cq.Choices("list_channels")] = None
    """The team chat channel that also gets alerts."""
    quiet_hours: QuietHours = QuietHours()


class Restock(BaseModel):
    reorder_below: Annotated[int, Field(ge=1, le=10_000)]
    """Order more when stock falls under this many units."""
    order_quantity: Annotated[int, Field(ge=1, le=100_000)] = 100
    """Units in each order."""


class Rating(BaseModel):
    stars: Annotated[int, Field(ge=1, le=5)]
    products: int
    """Products in their catalog."""


@cq.config(end="/suppliers", type="multi", scope="unlimited", tools=["rate_site"], roles=["owner", "buyer"])
@cq.tool_gate(
    "rate_site",
    requires="terms && site_url != null && password != null",
    message="I need your consent, the site and its password first.",
)
class Supplier(BaseModel):
    """A wholesaler that you buy from."""

    name: Annotated[str, cq.Identity()]
    orders_email: EmailStr
    """Where purchase orders go."""
    plan: Literal["basic", "pro"] = "basic"
    """Pro suppliers can be restocked automatically."""
    terms: Annotated[
        bool | None,
        cq.Consent(
            id="site-access", text="I am allowed to give this shop access to my account on this site."
        ),
    ] = None
    site_url: Annotated[HttpUrl | None, cq.Gate("terms", "Please accept the terms first.")] = None
    """The supplier's ordering site."""
    password: Annotated[
        SecretStr | None, cq.Secret("password"), cq.Gate("terms", "Please accept the terms first.")
    ] = None
    restock: Annotated[Restock | None, cq.SectionGate("plan == 'pro'")] = None
    rating: Annotated[Rating | None, cq.SystemOnly()] = None


class Marketplace(BaseModel):
    seller_name: str
    access_token: SecretStr


@cq.config(
    end="/repricing", scope="unlimited", tools=["connect_marketplace", "pick_products"], roles=["owner"]
)
class Repricing(BaseModel):
    """Keeps your prices competitive, within limits that you set."""

    strategy: Literal["match_lowest", "beat_lowest", "fixed_margin"]
    min_price: Money
    """Never sell below this, in dollars."""
    max_price: Money
    """Never ask more than this, in dollars."""
    undercut_by: Annotated[Money | None, cq.Gate("strategy == 'beat_lowest'", required=True)] = None
    """How far below the lowest rival to go, in dollars."""
    interval_minutes: Annotated[int, Field(ge=5, le=1440)] = 60
    """How often prices are checked."""
    products: list[str] = []
    """The SKUs to reprice."""
    marketplace: Annotated[Marketplace | None, cq.SystemOnly()] = None

    @model_validator(mode="after")
    def _limits_in_order(self) -> Self:
        if self.min_price > self.max_price:
            raise ValueError("The minimum price cannot be above the maximum.")
        return self
