from contextlib import ExitStack

from tests.guarantees.machine import play
from tests.guarantees.world import World


def test_no_model_or_browser_breaks_the_rules():
    with ExitStack() as stack:
        *_, reached = play(World(stack), steps=700)
    refused = [f"refused: {rule}" for rule in ("gate", "system_only", "consent", "secret", "invalid")]
    answered = [f"cards answered: {kind}" for kind in ("consent", "secret", "permission")]
    assert [what for what in (*refused, *answered, "records changed", "tools run") if not reached[what]] == []
