"""A host whose classes and tools come in any size."""

import os
from typing import Annotated

from fastapi import FastAPI
from pydantic import BaseModel, Field

import confiqure as cq
from bench.classes import TOPICS, wide_class
from confiqure.cli.serve import calm_the_collector

FIELDS, TOOLS = 20, 50
VERBS = "list create cancel approve archive export count resend pause resume"


class Product(BaseModel):
    sku: str = Field(max_length=40)
    title: str
    price: float = Field(ge=0)
    active: bool = True


@cq.config(end="/catalog")
class Catalog(BaseModel):
    """The products on sale."""

    page_size: int = 20
    products: list[Product] = []


@cq.config(end="/suppliers", type="multi")
class Supplier(BaseModel):
    """A wholesaler that we buy from."""

    name: Annotated[str, cq.Identity()]
    lead_time_days: int = 7


def products(count: int) -> list[dict]:
    """About 200 bytes each, as JSON."""
    title = "Stoneware mug with a speckled glaze, " * 4
    return [{"sku": f"MUG-{n:06}", "title": title.strip(), "price": n % 90 + 0.5} for n in range(count)]


def _tool(number: int) -> cq.Tool:
    verbs, topics = VERBS.split(), TOPICS.split()
    verb, topic = verbs[number % len(verbs)], topics[number // len(verbs) % len(topics)]
    return cq.Tool(
        name=f"{verb}_{topic}_{number}",
        description=f"{verb.title()} a {topic} in region {number}.",
        parameters={
            "type": "object",
            "properties": {"id": {"type": "string", "description": f"The {topic}"}},
        },
        handler=lambda **_: "ok",
    )


def build(
    database: str | None = None, scale: int = 1, model_url: str | None = None, home: str = ""
) -> cq.App | FastAPI:
    tools = [_tool(number) for number in range(TOOLS * scale)]
    configs = [
        Catalog,
        Supplier,
        cq.config(end="/wide")(wide_class(FIELDS * scale)),
        cq.config(end="/alerts")(wide_class(12)),
        cq.config(end="/desk", tools=[tool.name for tool in tools])(wide_class(4)),
    ]
    if model_url:
        os.environ.update(OPENAI_BASE_URL=model_url, OPENAI_API_KEY="stand-in")
    app = cq.App(configs, tools, model=model_url and "openai-chat:stand-in", database=database)
    if home == "server":
        calm_the_collector()
    elif home == "mounted":
        site = FastAPI()
        site.mount("/", app)
        return site
    return app
