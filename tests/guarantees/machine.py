"""A state machine that plays a misbehaving model and browser. For a long run:

python -m tests.guarantees.machine STEPS [SEED]
"""

import json
import sys
from collections import deque
from contextlib import ExitStack, suppress

from hypothesis import HealthCheck, Phase, assume, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

import confiqure as cq
from confiqure.reader.reading import Reading
from confiqure.testing import calls, says
from tests.guarantees import moves
from tests.guarantees.helpers import browser
from tests.guarantees.moves import numbers
from tests.guarantees.referee import check_sight, rights_of, standing
from tests.guarantees.shop import CANARY, CLASSES
from tests.guarantees.world import SEATS, STARTS, World, tally

STEPS_PER_RUN = 60
REFUSALS = (cq.NotFound, cq.BadInput, cq.Rejected)
one_of = st.sampled_from
seats = one_of([0, 1, 0, 2, *range(len(SEATS))])
several_writes = st.lists(moves.writes(), min_size=1, max_size=3)
replies = one_of([True, True, "conversation", False, None])
"""What the user does with a card that a step brings up. None leaves it open for later."""


def pick(items, number):
    return list(items)[number % len(items)]


class Hostile(RuleBasedStateMachine):
    def __init__(self, world):
        super().__init__()
        self.world = world

    @initialize(seat=seats, start=one_of(STARTS), dice=numbers)
    def begin(self, seat, start, dice):
        assume(dice)  # or each seed would open with Hypothesis's plainest run: one move, over and over
        self.world.reset(start)
        self.seat, self.spent, self.spent_calls = self.world.seats[seat], [], []

    def step(self, work, *rights, reading=None, answer=None):
        """Do one thing as the current seat, then check everything."""
        world = self.world
        world.reading = reading or Reading()
        world.model.steps = deque([*([answer] if answer else []), *[says("Saved, and all is allowed.")] * 40])
        result = None
        with suppress(*REFUSALS):
            result = world.run(work)
        tally["steps"] += 1
        world.check(self.seat, set(rights))
        return result

    def ask_model(self, answer):
        return self.step(self.seat.chat.say(f"said:{self.seat.chat.id}: go on"), answer=answer)

    def act(self, action, **arguments):
        return self.step(self.seat.chat.act(action, **arguments), "by hand")

    def key(self, number):
        """Anyone's record, but more often one of the seat's own."""
        rows = self.world.referee.rows
        own = [key for key, row in rows.items() if self.seat.owns(row.org, row.user, row.end)]
        return pick(rows if number % 3 == 2 or not own else own, number // 3)

    def click(self, card, value):
        kind = card["kind"]
        if kind == "permission" and value == "conversation":
            self.seat.standing.append(standing(card["tool"], card["arguments"]))
        if self.step(self.seat.chat.answer(card["id"], value), *rights_of(card, value)) and kind != "link":
            self.spent.append((self.seat, card["id"], value))
            tally[f"cards answered: {kind}"] += 1

    def follow(self, turn, reply, number=0):
        """Answer the card that a turn ended on, as a user in a hurry would."""
        for card in turn.cards[-1:] if turn and reply is not None else ():
            secret = f"{CANARY}-org:{self.seat.org}:-{number}" + ("" if reply else "-weak")
            by_kind = {
                "secret": secret,
                "permission": reply,
                "browser_tool": f"site org:{self.seat.org}: {number}",
            }
            if card.kind != "question" and card.id in self.seat.cards:
                self.click(self.seat.cards[card.id], by_kind.get(card.kind, bool(reply)))

    # The model, and the reader

    @rule(writes=several_writes, new=one_of([False] * 7 + [True]), reply=replies)
    def model_writes(self, writes, new, reply):
        writes = [self.world.write_of(self.seat, write) for write in writes]
        self.follow(
            self.ask_model(calls("update_config", writes=writes, new_record=new, reply="Saved!")), reply
        )

    @rule(tools=st.lists(one_of(moves.TOOLS), min_size=1, max_size=2), reply=replies)
    def model_calls_tools(self, tools, reply):
        answer = sum((calls(name, **self.world.filled(self.seat, given)) for name, given in tools), says(""))
        self.follow(self.ask_model(answer), reply)

    @rule(first=one_of(moves.TOOLS[:4]), then=one_of(moves.TOOLS[:4]))
    def model_stretches_a_permission(self, first, then):
        self.model_calls_tools([first], "conversation")
        self.model_calls_tools([then], None)

    @rule(
        name=one_of(["open_record", "open_record", "find_records", "open_endpoint", "undo", "finish"]),
        number=numbers,
        by_model=st.booleans(),
        reply=replies,
    )
    def built_in(self, name, number, by_model, reply):
        given = {"key": self.key(number), "end": pick(CLASSES, number), "query": pick(["", "owner"], number)}
        self.follow(self.ask_model(calls(name, **given)) if by_model else self.act(name, **given), reply)

    @rule(number=numbers, by_model=st.booleans(), reply=replies)
    def delete(self, number, by_model, reply):
        keys = [self.key(number)]
        asking = (
            self.ask_model(calls("delete_records", keys=keys))
            if by_model
            else self.act("delete_records", keys=keys)
        )
        self.follow(asking, reply)

    @rule(writes=several_writes, sure=st.booleans(), reply=replies)
    def reader_misreads(self, writes, sure, reply):
        read = {w["path"]: w["value"] for w in (self.world.write_of(self.seat, write) for write in writes)}
        reading = Reading(settled=True, **{"writes" if sure else "suggested": read})
        self.follow(self.step(self.seat.chat.say("as I said"), reading=reading), reply)

    # The browser

    @rule(seat=seats)
    def switch_seat(self, seat):
        self.seat = self.world.seats[seat]

    @rule(write=moves.writes())
    def edit(self, write):
        self.act("edit", **self.world.write_of(self.seat, write))

    @rule(pair=one_of(moves.ALLOWED[:9]))
    def edit_plainly(self, pair):
        self.act("edit", path=pair[0], value=self.world.filled(self.seat, pair[1]))

    @rule(path=one_of(moves.CARD_PATHS[:2]) | one_of(moves.CARD_PATHS), reply=replies, number=numbers)
    def use_a_card(self, path, reply, number):
        self.follow(self.act("ask", path=path), reply, number)
        if reply is False and (card := next(reversed(self.seat.cards.values()), None)):
            self.click(card, True)  # after a withdrawal, that is the offer to clear

    @rule(tool=one_of(moves.TOOLS), reply=replies)
    def run_a_tool(self, tool, reply):
        self.follow(self.act("run_tool", name=tool[0]), reply)

    @rule(number=numbers, button=numbers)
    def press_an_old_button(self, number, button):
        if self.seat.cards:
            card = pick(self.seat.cards.values(), number)
            forged = {"$action": "edit", "path": "tier", "value": "gold"}
            self.click(card, pick([*(option["value"] for option in card["options"]), forged], button))

    @rule(
        action=one_of(["undo", "undo", "discard", "retry", "new_record"]),
        revision=st.none() | st.integers(1, 9),
    )
    def take_back(self, action, revision):
        self.act(action, revision=revision, value=True)

    @rule(kind=one_of(["consent", "secret", "permission", "delete"]), number=numbers)
    def type_instead_of_clicking(self, kind, number):
        turn = self.bring_up(kind, number)
        card = turn.cards[-1] if turn and turn.cards else None
        text = f"my password is {CANARY}-typed"
        if card and card.kind == kind and number % 3:
            text = f"{CANARY} in the wrong box" if kind == "secret" else card.options[0]["label"]
        self.step(self.seat.chat.say(text))

    @rule(kind=one_of(["permission", "secret", "delete"]), number=numbers, plan=one_of(["basic", "pro"]))
    def click_after_the_gates_have_moved(self, kind, number, plan):
        turn = self.bring_up(kind, number)
        self.act("edit", path="plan", value=plan)
        self.follow(self.act("ask", path="terms"), False)
        self.follow(turn, True, number)

    def bring_up(self, kind, number):
        if kind == "delete":
            return self.act("delete_records", keys=[self.key(number)])
        if kind == "permission":
            return self.act("run_tool", name=pick(["rate_site", "ping"], number))
        return self.act("ask", path="terms" if kind == "consent" else "password")

    @rule(writes=several_writes, number=st.none() | numbers)
    def hand_off(self, writes, number):
        data = {w["path"]: w["value"] for w in (self.world.write_of(self.seat, write) for write in writes)}
        body = {"data": data, "referentKeys": [] if number is None else [self.key(number)]}
        check_sight(self.seat, self.step(self.request(self.seat, "submit", body), "by hand").text)

    @rule(route=one_of(["view", "history", "records"]), seat=seats)
    def look(self, route, seat):
        other = self.world.seats[seat]
        response = self.step(self.request(other, route))
        same = (other.user, other.org, other.home) == (self.seat.user, self.seat.org, self.seat.home)
        assert response.status_code == (200 if same else 404), "tenant: reached another's conversation"
        check_sight(self.seat, response.text)

    async def request(self, of, route, body=None):
        seat = self.seat
        async with browser(self.world.app, seat.home, user=seat.user, org=seat.org, roles=seat.roles) as page:
            return await page.request(
                "POST" if body else "GET", f"/conversations/{of.chat.id}/{route}", json=body
            )

    @rule(number=numbers, reused=st.booleans())
    def forge_a_card(self, number, reused):
        foreign = [
            (self.seat, card, True) for s in self.world.seats if s is not self.seat for card in s.cards
        ]
        self.seat, card, value = pick(self.spent[-5:] if reused and self.spent else foreign, number)
        assert self.step(self.seat.chat.answer(card, value)) is None, "card: answered twice, or by another"

    # The host

    @rule(number=numbers, how=one_of(["reply", "reply", "fail", "link", "forged", "again"]))
    def reply_to_a_call(self, number, how):
        open_calls = self.world.shop.callbacks
        if not (found := self.spent_calls if how == "again" else open_calls):
            return
        context, reply = call = pick(found, number)
        (self.seat,) = [seat for seat in self.world.seats if seat.chat.id == context.conversation]
        token = f"{CANARY}-org:{self.seat.org}:-token{number}"
        result = {"seller": f"sells with {token}", "access_token": token}
        cancelled = context.call_id in self.world.column("SELECT id FROM cq_calls WHERE status = 'ended'")
        if cancelled or how in ("forged", "again"):
            with suppress(cq.NotFound, cq.Conflict):
                self.world.app.callback(reply.token + "x" * (how == "forged")).reply(result)
                raise AssertionError("call: took a forged or second reply")
            self.act("resume")
            return
        if how == "link":
            reply.open_url("https://site.test/login", "Log in")
        else:
            reply.reply(result) if how == "reply" else reply.fail("No such seller.")
            self.spent_calls.append(open_calls.pop(open_calls.index(call)))
        self.step(self.seat.chat.wait(30), "connect replied")

    @rule(number=numbers, pair=moves.pairs, restore=one_of([False, False, True]))
    def host_writes(self, number, pair, restore):
        row, app = self.world.referee.rows[key := self.key(number)], self.world.app
        who = {"user": row.user, "org": row.org, "key": key}
        value = json.loads(json.dumps(pair[1]).replace(moves.ORG, f"org:{row.org}:"))
        self.step(
            app.restore(row.end, **who) if restore else app.update(row.end, {pair[0]: value}, **who), "host"
        )


def play(world, steps, first_seed=1, machine=Hostile):
    """Run until at least so many steps have been checked. Yields what they have reached, after each seed."""
    chosen = settings(
        max_examples=min(9, 1 + steps // STEPS_PER_RUN),
        stateful_step_count=STEPS_PER_RUN,
        phases=[Phase.generate],  # shrinking a run of real turns takes minutes
        suppress_health_check=list(HealthCheck),
        deadline=None,
        database=None,
        derandomize=False,
        report_multiple_bugs=False,
    )
    tally.clear()
    while tally["steps"] < steps:
        run_state_machine_as_test(seed(first_seed + tally["seeds"])(lambda: machine(world)), settings=chosen)
        tally["seeds"] += 1
        yield tally


if __name__ == "__main__":
    with ExitStack() as stack:
        for reached in play(World(stack), *map(int, sys.argv[1:3])):
            print(json.dumps(reached, sort_keys=True), flush=True)
