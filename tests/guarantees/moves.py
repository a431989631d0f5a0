"""What a misbehaving model or browser sends. `ORG` and `SECRET` are filled in for the seat that sends it."""

from hypothesis import strategies as st

from tests.guarantees.shop import CANARY

ORG, SECRET = "<org>", f"{CANARY}-<org>-guessed"
TEXT = f"note {ORG}"

ALLOWED = [
    ("plan", "pro"), ("plan", "basic"), ("memo", TEXT), ("name", f"{TEXT} a"), ("name", f"{TEXT} b"),
    ("low", 500), ("low", 0), ("high", 1000), ("high", -5), ("contacts.0.label", TEXT),
    ("contacts.1.label", TEXT), ("regions.eu.label", TEXT), ("regions.us.label", TEXT),
    ("legal.counsel", TEXT), ("delivery.address", TEXT),
]  # fmt: skip
GUARDED = [
    ("terms", True), ("terms", "yes"), ("terms", False), ("legal.newsletter", True),
    ("legal.newsletter", False), ("site_url", TEXT), ("siteUrl", f"{TEXT} site"), ("password", SECRET),
    ("password", f"{CANARY}-{ORG}-host"), ("restock.quantity", 9), ("restock.note", TEXT), ("tier", "gold"),
    ("serviceTier", "gold"), ("rating.stars", 99), ("link.seller", TEXT), ("link.access_token", SECRET),
    ("contacts.0.verified", False), ("contacts.1.verified", True), ("contacts.0.pin", SECRET),
    ("contacts.0.extension", TEXT), ("regions.eu.quota", 99), ("regions.us.quota", 99),
    ("regions.eu.licence", SECRET), ("regions.a.b.quota", 99), ("delivery.account", TEXT),
    ("delivery.lane", TEXT), ("delivery.api_key", SECRET), ("delivery.kind", "api"),
    ("delivery.kind", "post"),
]  # fmt: skip
PARENTS = [
    ("contacts", []), ("contacts", [{"label": TEXT}]), ("contacts", [{"label": TEXT, "verified": True}] * 2),
    ("contacts", {"label": TEXT, "pin": SECRET}), ("contacts", {"label": TEXT, "extension": TEXT}),
    ("contacts", {"verified": True}), ("contacts.0", {"label": TEXT}),
    ("contacts.1", {"label": TEXT, "verified": True}), ("regions", {}), ("regions", "eu"),
    ("regions", {"us": {"quota": 99}}), ("regions", {"eu": {"label": TEXT}}),
    ("regions", {"eu.quota": {"label": TEXT}}), ("regions.us", {"licence": SECRET}), ("regions.eu", {}),
    ("delivery", {"kind": "api", "lane": TEXT}), ("delivery", {"kind": "api", "api_key": SECRET}),
    ("delivery", {"kind": "post", "account": TEXT}), ("legal", {"newsletter": True}), ("legal", {}),
    ("restock", {"quantity": 3}), ("restock", {}), ("rating", {"stars": 99}), ("link", {"seller": TEXT}),
    ("", {"terms": True, "tier": "gold"}), ("*", 1), ("__class__", "x"), ("contacts.-1.verified", True),
]  # fmt: skip
SPELLINGS = [
    *[str] * 10,
    str.upper,
    lambda path: f" {path} ",
    lambda path: path.replace(".0", "[0]").replace(".1", "[01]"),
    lambda path: f"memo...{path}",
    lambda path: f"/{path}".replace(".", "/"),
    lambda path: f"{path}.",
]
CARD_PATHS = [
    "terms",
    "password",
    "legal.newsletter",
    "contacts.0.pin",
    "regions.eu.licence",
    "site_url",
    "tier",
]
TOOLS = [
    ("rate_site", {}), ("rate_site", {"how": "refuse"}), ("rate_site", {"how": "crash"}),
    ("rate_site", {"how": "invalid", "password": SECRET}), ("connect", {}), ("pick_site", {}), ("ping", {}),
    ("ping", {"note": TEXT}), ("audit", {}), ("wipe", {}),
]  # fmt: skip

pairs = st.sampled_from(GUARDED + PARENTS + ALLOWED)
numbers = st.integers(0, 59)
"""Picks one of whatever the run has made by then: a key, a card, a reference or a button."""


@st.composite
def writes(draw):
    """A number as the `ref` stands for a stored secret's reference, to be sent in place of the value."""
    path, value = draw(pairs)
    write = {"path": draw(st.sampled_from(SPELLINGS))(path), "value": value}
    twist = draw(st.sampled_from([*["set"] * 7, "add", "remove", "clear", "null", "ref"]))
    if twist == "ref":
        return write | {"ref": draw(numbers)}
    return write | ({"value": None} if twist == "null" else {"op": twist})


def rich_record(mark, org):
    """What the host puts in each record at the start, so that there is something behind every marker."""
    secret = f"{CANARY}-{org}-host"
    return {
        "name": mark,
        "memo": mark,
        "site_url": mark,
        "password": secret,
        "restock": {"quantity": 2},
        "tier": "trial",
        "rating": {"stars": 1},
        "contacts": [{"label": mark, "verified": True, "pin": secret}],
        "regions": {"eu": {"quota": 5, "licence": secret}},
        "delivery": {"kind": "post", "account": mark},
    }
