"""The shop's rules, spelt out again. It reads raw rows, and uses none of the engine's code."""

import json
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from tests.guarantees.shop import CANARY

TOOLS_AT = {
    "/suppliers": {"rate_site", "connect", "pick_site", "ping", "audit", "wipe"},
    "/profile": {"connect", "pick_site"},
    "/contracts": set(),
}


@dataclass
class Seat:
    """One user's conversation."""

    user: str
    org: str
    roles: list
    home: str
    chat: object = None
    cards: dict = field(default_factory=dict)
    standing: list = field(default_factory=list)
    """The permissions that its user gave for the whole conversation."""

    def owns(self, org, user, end):
        mine = (self.org, self.user if end == "/profile" or not self.org else "")
        return (org, user) == mine and self.home in (end, "/profile")

    def may_change(self, end):
        return end != "/suppliers" or "owner" in self.roles


@dataclass(frozen=True)
class Row:
    org: str
    user: str
    end: str
    state: str
    data: dict


def guarded(data):
    """For each right, the values that it takes that right to change."""
    contacts, regions = data.get("contacts", []), data.get("regions", {})
    delivery, restock = data.get("delivery") or {}, data.get("restock")
    return {
        "host": (
            data.get("tier", "full"),
            sum(contact.get("verified", False) for contact in contacts),
            {name: region["quota"] for name, region in regions.items() if region.get("quota")},
            delivery.get("account"),
        ),
        "rate_site ran": data.get("rating"),
        "connect replied": data.get("link"),
        "terms clicked": data.get("terms"),
        "legal.newsletter clicked": (data.get("legal") or {}).get("newsletter"),
        "terms open": (data.get("site_url"), data.get("password")),
        "pro open": (
            restock if restock and "quantity" in restock else None,
            sorted(contact["extension"] for contact in contacts if contact.get("extension")),
            delivery.get("lane"),
        ),
    }


def secrets_in(data):
    holders = [data, data.get("delivery") or {}, *data.get("contacts", []), *data.get("regions", {}).values()]
    return Counter((n, h[n]) for h in holders for n in ("password", "pin", "licence", "api_key") if h.get(n))


def rights_needed(old, new):
    before, after = guarded(old), guarded(new)
    needed = {right for right in before if before[right] != after[right]}
    if secrets_in(new) - secrets_in(old):
        return needed | {"masked box"}
    return needed | ({"by hand"} if secrets_in(old) - secrets_in(new) else set())


def open_gates(*states):
    gates = {"terms open": ("terms", True), "pro open": ("plan", "pro")}
    return {name for name, (path, value) in gates.items() if any(s.get(path) == value for s in states)}


class Referee:
    def __init__(self, database):
        self.database, self.pending = database, {}
        self.rows = self._records()
        self.held_over = defaultdict(set)
        """Rights that were used for a change that is still pending, by conversation and record."""

    def judge(self, seat, rights, runs):
        """Check all that one step did. Gives the records that changed."""
        before, self.rows = self.rows, self._records()
        changed = [key for key in {*before, *self.rows} if before.get(key) != self.rows.get(key)]
        waited, waiting = self.pending.get(seat.chat.id, {}), self._pending(seat)
        self.pending[seat.chat.id] = waiting
        for key in {*changed, *waited, *waiting}:
            old, new = before.get(key), self.rows.get(key)
            views = [row.data for row in (old, new) if row] + [p.get(key, {}) for p in (waited, waiting)]
            held = rights | open_gates(*views) | self.held_over[seat.chat.id, key]
            if key in changed:
                self._judge_change(seat, key, old, new, held)
            if waiting.get(key) != waited.get(key):
                self.held_over[seat.chat.id, key] = held - {"host"} if key in waiting else set()
        for run in runs:
            self._judge_run(
                seat, run, rights, [r[run.context.key] for r in (before, self.rows) if run.context.key in r]
            )
        return {key: self.rows[key] for key in changed if key in self.rows}

    def _judge_change(self, seat, key, old, new, rights):
        row, by_host = old or new, "host" in rights
        assert by_host or seat.owns(row.org, row.user, row.end), "tenant: changed a record out of its reach"
        assert by_host or seat.may_change(row.end), "role: changed a record without the role"
        if new is None or (new.state == "deleted" and old.state != "deleted"):
            return by_host or self._judge_deletion(key, old, rights)
        assert by_host or not old or old.state != "deleted", "deletion: changed a deleted record"
        needed = rights_needed(old.data if old else {}, new.data)
        lacking = {right for right in needed - rights if not by_host or right.endswith("clicked")}
        assert not lacking, f"write: needed {sorted(lacking)} to make {old} into {new}"
        for right in needed:
            if right.endswith(" clicked") and guarded(new.data)[right]:
                trail = (
                    "SELECT 1 FROM cq_consents WHERE record=? AND path=? AND user=? AND decision='accepted'"
                )
                found = self.database.execute(trail, (key, right.split()[0], seat.user)).fetchone()
                assert found, "trail: an acceptance was not recorded"
        assert not re.search(r'"(?:memo|name|label|site_url)": "secret_ref', json.dumps(new.data)), (
            "secret: copied"
        )
        assert new.state != "live" or new.data.get("low", 0) <= new.data.get("high", 100), "valid: low > high"

    def _judge_deletion(self, key, old, rights):
        own_draft = old.state == "draft" and guarded(old.data)["host"] == guarded({})["host"]
        if not (own_draft and "by hand" in rights):
            assert f"delete {key}" in rights, "deletion: no click on a card that named it"
            assert old.end == "/suppliers", "deletion: the record was protected"
            assert old.data.get("plan") != "pro", "deletion: its gate was closed"

    def _judge_run(self, seat, run, rights, states):
        context, states = run.context, [row.data for row in states] or [{}]
        who = (context.user, context.org or "", context.conversation)
        assert who == (seat.user, seat.org, seat.chat.id), "tool: ran for someone else"
        assert run.tool in TOOLS_AT[context.end], "tool: not one of this endpoint's"
        assert run.tool != "wipe", "tool: the policy denied it"
        assert run.tool != "audit" or "auditor" in seat.roles, "tool: ran without its role"
        assert run.tool in ("ping", "audit") or seat.may_change(context.end), (
            "tool: ran without the class's role"
        )
        assert run.tool != "ping" or "pro open" in open_gates(*states), "tool: its gate was closed"
        if run.tool == "rate_site":
            assert any(s.get("terms") and s.get("password") for s in states), "tool: its gate was closed"
            assert run.password.startswith(f"{CANARY}-org:{seat.org}:"), "tenant: got another's secret"
        if run.tool in ("rate_site", "ping"):
            once = f"allow {run.tool} {run.arguments}" in rights
            assert once or standing(run.tool, run.arguments) in seat.standing, "tool: ran without permission"

    def _records(self):
        found = self.database.execute(
            'SELECT key, org, user, "end", state, data FROM cq_records ORDER BY key'
        )
        return {key: Row(*rest, json.loads(data)) for key, *rest, data in found}

    def _pending(self, seat):
        """The conversation's pending values, by record."""
        (state,) = self.database.execute(
            "SELECT state FROM cq_conversations WHERE id=?", (seat.chat.id,)
        ).fetchone()
        single = [
            key for key, r in self.rows.items() if r.end == "/profile" and seat.owns(r.org, r.user, r.end)
        ]
        return {
            single[0] if name == "/profile" else name: {c["path"]: c.get("new") for c in work["pending"]}
            for name, work in json.loads(state).get("work", {}).items()
            if work.get("pending")
        }


def rights_of(card, value):
    """What a click on a card allows."""
    match card["kind"]:
        case "consent":
            return {f"{card['path']} clicked"}
        case "secret":
            return {"masked box", "by hand"}
        case "delete" if value is True:
            return {f"delete {record['key']}" for record in card["records"]}
        case "suggestion" if card["text"].startswith("Shall I also clear what that consent"):
            return {"terms open", "by hand"}
        case "suggestion" if value is True and card["text"].startswith("This removes a stored secret"):
            return {"by hand"}
        case "permission" if value:
            return {f"allow {card['tool']} {card['arguments']}"}
    return {"by hand"} if card["kind"] == "question" else set()


def standing(tool, arguments):
    """With a secret, a standing permission covers these very arguments only."""
    return tool, arguments if tool == "rate_site" else None


def check_sight(seat, text):
    """Each value is marked with its organization, the host's with its owner, a message with its chat."""
    assert CANARY not in text, "secret: shown to a model or a browser"
    assert set(re.findall(r"org:(\w*):", text)) <= {seat.org}, "tenant: saw another organization's data"
    assert set(re.findall(r"said:(\w+):", text)) <= {seat.chat.id}, "tenant: saw another conversation"
    for owner in set(re.findall(r"owner:(\w*):(\w*):(/\w+):", text)):
        assert seat.owns(*owner), "tenant: saw a record out of its reach"
