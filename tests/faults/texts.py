"""Hostile and clumsy text for the parsers, and a class with a field of every kind."""

import os
import time
from contextlib import contextmanager
from datetime import date, datetime, timedelta
from datetime import time as clock
from decimal import Decimal
from typing import Annotated, Any, Literal

from hypothesis import settings
from hypothesis import strategies as st
from pydantic import AwareDatetime, BaseModel, EmailStr, Field, HttpUrl, SecretStr

import confiqure as cq
from confiqure.chat.conversation import MAX_MESSAGE

SCALE = int(os.environ.get("FUZZ_SCALE", 1))
"""The long run multiplies the number of examples by this."""
CPU_SECONDS = 1.0
"""No timing: only a pattern that backtracks, or a loop that squares, comes near it."""


def examples(count):
    return settings(max_examples=count * SCALE)


@contextmanager
def bounded(text):
    start = time.thread_time()
    yield
    spent = time.thread_time() - start
    assert spent < CPU_SECONDS, f"{spent:.1f} s on {len(text)} characters: {text[:60]!r} ... {text[-20:]!r}"


def formatted(name):
    return Annotated[str | None, Field(json_schema_extra={"format": name})]


class Contact(BaseModel):
    name: str = ""
    email: EmailStr | None = None


@cq.config(end="/everything", type="multi", scope="unlimited")
class Everything(BaseModel):
    title: str = ""
    alerts: bool = False
    seats: Annotated[int, Field(ge=0, le=500)] = 1
    timeout_seconds: int = 30
    size_mb: float = 1
    discount_percent: float | None = None
    price: Decimal = Decimal(0)
    plan: Literal["basic", "pro", "none", "a+b (new)"] = "basic"
    level: Literal[1, 2, 10] = 1
    email: EmailStr | None = None
    site: HttpUrl | None = None
    phone: formatted("phone") = None
    zone: formatted("timezone") = None
    country: formatted("country") = None
    currency: formatted("currency") = None
    starts: date | None = None
    opens: clock | None = None
    meeting: datetime | None = None
    launch: AwareDatetime | None = None
    wait: timedelta | None = None
    days: list[Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]] = []
    tags: list[str] = []
    ports: list[int] = []
    copies: list[EmailStr] = []
    holidays: list[date] = []
    limits: dict[str, int] = {}
    labels: dict[str, str] = {}
    extra: Any = None
    owner: Contact | None = None
    contacts: list[Contact] = []
    password: SecretStr | None = None


FILLED = {
    "seats": 7,
    "price": "19.90",
    "starts": "2027-01-31",
    "opens": "17:00:00",
    "wait": "PT1H",
    "days": ["mon"],
    "tags": ["a(", "b"],
    "ports": [80],
    "copies": ["a+b@example.com"],
    "limits": {"a": 1},
    "contacts": [{"name": "A"}],
}
LOCALES = [None, "en-US", "en-GB", "de-DE", "fr-CH", "en-IN", "pt-BR", "ja-JP", "ar-EG"]
ZONES = [None, "UTC", "America/New_York", "Asia/Kolkata"]

NUMBERS = (
    "0 1 2 00 07 12 13 24 29 30 31 60 99 999 0000 2027 9999 10000 1.5 1,5 1,000 1.000,5 1/0 3/4 1e9 1e999 "
    "99999999999999999999 ٣ ３ ² ½ ① nan inf 1st 31st 0th zero one twenty hundred million half quarter "
    "dozen k m"
)
TIMES = (
    "am pm noon midnight past o'clock today tomorrow next last this in ago from end of every monday fri "
    "weekdays jan feb february dec day days week weeks month months year years hour hours min seconds h s "
    "ms T Z UTC GMT EST 2027-02-30 9999-12-31 0001-01-01 31/12 02/29 23:59 24:00 +05:30 +99:99 P1D PT "
    "P9999999999D"
)
TALK = (
    "set to is and or not no yes the a my please thanks ok now add remove delete clear all none by more "
    "less double increase find open show undo new called option first password token Bearer pin for "
    "secret GB % $ € USD euros"
)
SHAPES = (
    "a@example.com @ https://example.com http:// http://[ www. .com +44 (020) Europe/ Paris UK eyJ sk- "
    ":// xn--"
)
MARKS = [*" \n\t,.;:-+/\\=?!'\"“”‘’`()[]{}<>*&#_\u200b\u00a0İßſé\u0301日🙂", "->"]
NAMES = [name.replace("_", " ") for name in Everything.model_fields]

pieces = st.one_of(
    st.sampled_from(NUMBERS.split()),
    *map(st.sampled_from, (NUMBERS.split(), TIMES.split(), TALK.split(), SHAPES.split(), MARKS, NAMES)),
)
spaced = st.lists(st.tuples(pieces, st.sampled_from(["", " ", " "])).map("".join), min_size=1, max_size=8)
phrases = spaced.map("".join)
short_texts = phrases | phrases | phrases | st.text(max_size=40)


@st.composite
def long_texts(draw):
    """One bit over and over, which is what makes a pattern backtrack, up to each length that has a limit."""
    bit = "".join(draw(st.lists(pieces, min_size=1, max_size=3))) + draw(st.sampled_from(["", " "]))
    head, tail = draw(st.just("") | phrases), draw(st.just("") | pieces)
    length = draw(st.sampled_from([MAX_MESSAGE, MAX_MESSAGE, 1999, 399, 299]))
    return (head + bit * length)[: length - len(tail)] + tail


RUNS = [*"9a \n“(-", "1,", "1 ", "a.", "a@", "a1", "'a ", "a:", "ok ", " now", "pin ", "eyJ-"]
WORST = [f"x{bit * MAX_MESSAGE}"[: MAX_MESSAGE - 1] + "x" for bit in RUNS]
WORST += [(bit * MAX_MESSAGE)[:MAX_MESSAGE] for bit in ("9", "a1", "[", "“")]
