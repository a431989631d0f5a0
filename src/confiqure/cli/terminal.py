"""Showing a conversation in a terminal, and taking its answers."""

from __future__ import annotations

import asyncio
import getpass
import json
import re
import sys
import threading
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

import typer
from rich.pretty import pretty_repr

from confiqure.app import App
from confiqure.chat.phrasebook import fixed_command
from confiqure.chat.session import Card, Chat, Turn, event_text
from confiqure.declare.manifest import EndpointSpec
from confiqure.errors import BadInput, Conflict, NeedsRepair
from confiqure.reader.read import yes_or_no

COLOURS = {"receipt": "green", "rejected": "red", "tool": "cyan"}
CLICKED = ("consent", "permission", "delete")
LEAVING = re.compile(r"\s*/?(?:quit|exit)\s*", re.I)
CONTROL_CODES = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def show(text: str, colour: str | None = None, **style: Any) -> None:
    """What users, models and tools wrote cannot drive the terminal."""
    typer.secho(CONTROL_CODES.sub("", text), fg=colour, **style)


def choose(question: str, names: list[str]) -> int:
    show(question + "  " + "  ".join(f"[{number}] {name}" for number, name in enumerate(names, 1)))
    while True:
        typed = str(typer.prompt("", prompt_suffix="> ")).strip().lower()
        for index, name in enumerate(names):
            if typed in (str(index + 1), name.lower()):
                return index


async def converse(
    app: App,
    spec: EndpointSpec,
    user: str,
    org: str | None,
    roles: list[str],
    locale: str | None,
    timezone: str | None,
) -> None:
    async with app:
        chat = await app.chat(spec.end, user=user, org=org, roles=roles, locale=locale, timezone=timezone)
        show("Type quit to leave.", dim=True)
        await Terminal(chat).run()
        cls: type[Any] = app.declarations.classes[spec.end]
        with suppress(NeedsRepair):
            many = spec.type == "multi"
            held: Any = (
                [r.value for r in await app.list(cls, user=user, org=org)]
                if many
                else await app.get(cls, user=user, org=org)
            )
            show("\nThe host reads back:", bold=True)
            show(pretty_repr(held))


class Terminal:
    def __init__(self, chat: Chat) -> None:
        self.chat = chat
        self.open: dict[str, Card] = {}

    async def run(self) -> None:
        turn = self.chat.opening
        while card := await self._show(turn):
            if turn.completed:
                return
            line = _read_line(secret=card.kind == "secret")
            while not line.done():  # an async tool may reply while the user thinks
                later = asyncio.create_task(self.chat.wait())
                either: list[asyncio.Future[Any]] = [line, later]
                await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
                if not later.cancel():
                    show("")
                    await self._show(later.result())
            if line.result() is None or (card.kind != "secret" and LEAVING.fullmatch(str(line.result()))):
                return
            try:
                turn = await self._send(card, str(line.result()))
            except (BadInput, Conflict) as error:
                show(str(error), "red")
                turn = Turn()

    async def _show(self, turn: Turn) -> Card:
        """Gives the card that the next line answers."""
        for event in turn.events:
            if text := event_text(event):
                show(text, COLOURS.get(event["type"]))
            if event["type"] == "card_closed":
                self.open.pop(event["id"], None)
        for card in turn.cards:
            if card.kind == "browser_tool":
                return await self._show(await self.chat.answer(card.id, error="It needs a web page."))
            self.open.pop(card.id, None)
            self.open[card.id] = card
        cards = [card for card in self.open.values() if card.kind != "link"]
        waiting = [card for card in cards if card.kind == "permission"]
        current = (turn.cards or waiting or cards or [Card("", "question", "")])[-1]
        for card in [*(c for c in turn.cards if c.kind == "link" and c is not current), current]:
            _show_card(card) if not turn.completed else None
        return current

    async def _send(self, card: Card, line: str) -> Turn:
        typed = line.strip()
        if card.kind == "secret" and typed and fixed_command(typed) not in ("skip", "discard"):
            return await self.chat.answer(card.id, line)
        numbered = (
            {str(number): option for number, option in enumerate(card.options, 1)} if _numbered(card) else {}
        )
        if chosen := numbered.get(typed) or next(
            (o for o in card.options if o["label"].lower() == typed.lower()), None
        ):
            return await self.chat.answer(card.id, chosen["value"])
        if card.kind in CLICKED and (agreed := yes_or_no(typed)) is not None:
            return await self.chat.answer(card.id, agreed)
        return await self.chat.say(typed or ("skip" if card.kind == "secret" else ""))


def _numbered(card: Card) -> bool:
    """Not where a number could be the answer itself."""
    field = card.details.get("field", {"kind": "bool"})
    return (
        card.kind != "secret"
        and field["kind"] in ("bool", "choice")
        and not any(option["label"].isdigit() for option in card.options)
    )


def _show_card(card: Card) -> None:
    show(card.text, "yellow" if card.kind in CLICKED else None, bold=True)
    details = [
        card.details.get("field", {}).get("description"),
        card.details.get("description"),
        card.details.get("url"),
    ]
    details += [f"{name}: {json.dumps(value)}" for name, value in card.details.get("arguments", {}).items()]
    details += [f"It gets your stored {name.lower()}." for name in card.details.get("secrets", ())]
    buttons = [
        f"[{n}] {o['label']}" if _numbered(card) else f"[{o['label']}]" for n, o in enumerate(card.options, 1)
    ]
    for line in filter(None, [*details, "  ".join(buttons)]):
        show(f"  {line}", dim=True)


def _read_line(secret: bool) -> asyncio.Future[str | None]:
    """None at the end of input. A daemon thread reads, so that Ctrl-C does not wait for Enter."""
    line: Future[str | None] = Future()

    def read() -> None:
        try:
            line.set_result(getpass.getpass("(hidden) > ") if secret and sys.stdin.isatty() else input("> "))
        except EOFError:
            line.set_result(None)

    line.set_running_or_notify_cancel()
    threading.Thread(target=read, daemon=True).start()
    return asyncio.wrap_future(line)
