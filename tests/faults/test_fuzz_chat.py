"""The same for what sees a message before the reader does, and for the predicate parser."""

import asyncio

import pytest
from hypothesis import given
from hypothesis import strategies as st

from confiqure.chat.commands import command, trimmed
from confiqure.chat.screening import is_question
from confiqure.playbook.predicates import PredicateSyntaxError, in_words, parse
from confiqure.rules.masking import HIDDEN, ODD_WORD, Scrubber, mask_typed
from confiqure.rules.scalars import UNSTORABLE
from tests.engine.shop import WHO, Prices
from tests.engine.test_predicates import PIECES, read
from tests.faults.texts import NUMBERS, WORST, Everything, bounded, examples, long_texts, short_texts

texts = short_texts | long_texts()


def check_screening(text):
    with bounded(text):
        masked = mask_typed(text, ["door code (front)"])
        is_question(text), trimmed(text), [ODD_WORD.match(word) for word in text.split()]
    assert masked == text or HIDDEN in masked


@examples(200)
@given(texts)
def test_screening(text):
    check_screening(text)


@pytest.mark.parametrize("text", WORST, ids=lambda text: repr(text[:5]))
def test_screening_the_longest_runs(text):
    check_screening(text)


@examples(100)
@given(texts, short_texts)
def test_a_stated_or_stored_secret_is_hidden_amid_any_text(before, after):
    secret = "Xq7-tangerine-41"
    text = f"{before} my password is {secret} {after}"
    with bounded(text):
        assert secret not in mask_typed(text) + Scrubber([secret, after])(text)


async def test_commands(make_app):
    app = await make_app([Everything, Prices])
    await app.update(Everything, {"title": "one"}, **WHO)
    step, loop = await (await app.chat(Everything, **WHO))._conversation.look(), asyncio.get_running_loop()

    async def check(text):
        with bounded(text):
            found = await command(step, text)
        assert found is None or len(found.value or "") <= len(text)

    @examples(200)
    @given(st.sampled_from(["", "add ", "delete ", "find ", "open the ", "ok please "]), texts)
    def fuzz(verb, text):
        asyncio.run_coroutine_threadsafe(check(UNSTORABLE.sub("", verb + text)), loop).result()

    await asyncio.to_thread(fuzz)


operands = st.sampled_from(["on", "seats", "plan", "a.b", "null", "true", "'pro'", '"1"', *NUMBERS.split()])
comparisons = st.tuples(operands, st.sampled_from(["==", "!=", "<", ">="]), operands).map(" ".join)
memberships = st.builds("{} in {{{}, {}}}".format, operands, operands, operands)
predicates = st.recursive(
    operands | comparisons | memberships | st.lists(st.sampled_from(PIECES), max_size=6).map("".join),
    lambda inner: st.builds("!({})".format, inner) | st.builds("{} && {} || {}".format, inner, inner, inner),
    max_leaves=6,
)


@examples(200)
@given(predicates | long_texts())
def test_predicates(source):
    with bounded(source):
        try:
            predicate = parse(source)
        except PredicateSyntaxError as error:
            assert 1 <= error.column <= len(source) + 1
        else:
            assert predicate.holds(read) in (True, False) and in_words(predicate, str)
