"""The demo's classes on an app with a key, and short ways through their conversations."""

import httpx

from confiqure.demo import tools
from confiqure.demo.settings import Notifications, Repricing, Supplier
from tests.support import card_of

PASSWORD = "correct-horse-42"


def declared(**options):
    link = tools.MarketplaceLink("https://shop.example.com")
    used = [tools.list_channels, tools.send_test_alert, tools.rate_site, tools.pick_products]
    return {
        "configs": [Notifications, Supplier, Repricing],
        "tools": [*used, link.connect_marketplace],
        **options,
    }


class Console:
    """Reads as the page does, and keeps every answer."""

    def __init__(self, app, key):
        self.app, self.key, self.answers = app, key, []

    async def get(self, path, **query):
        async with httpx.AsyncClient(transport=httpx.ASGITransport(self.app), base_url="http://test") as http:
            response = await http.get(path, params=query, headers={"authorization": f"Bearer {self.key}"})
        self.answers.append(response.text)
        return response

    async def read(self, name, **query):
        response = await self.get(f"/api/default/console/{name}", **query)
        assert response.status_code == 200, response.text
        return response.json()

    async def every(self, name, **query):
        page = await self.read(name, **query)
        return page["items"] + (
            await self.every(name, **query | {"after": page["next"]}) if page["next"] else []
        )


async def console_of(app):
    return Console(app, await app.create_api_key())


async def fill(chat, **values):
    for path, value in values.items():
        turn = await chat.act("edit", path=path, value=value)
        assert not turn.rejections
    return turn


async def answer(chat, path, kind, value):
    return await chat.answer(card_of(await chat.act("ask", path=path), kind).id, value)


async def supplier_with_password(app, name="Acme Tools", user="ann"):
    """Gives the chat, and the record's key."""
    chat = await app.chat(Supplier, user=user, org="acme", roles=["owner"])
    await fill(chat, name=name, orders_email="po@example.com")
    await answer(chat, "terms", "consent", True)
    turn = await answer(chat, "password", "secret", PASSWORD)
    return chat, next(event["key"] for event in turn.events if event["type"] == "receipt")


async def time_everyone_out(app):
    engine = app._engine
    usual, engine.idle_timeout = engine.idle_timeout, 0
    await app._worker.tidy()
    engine.idle_timeout = usual
