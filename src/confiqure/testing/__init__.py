"""For hosts' tests: a strict scripted model, and the `make_app` pytest fixture in `confiqure.testing.fixtures`."""

from confiqure.testing.script import Script, calls, says, updates

__all__ = ["Script", "calls", "says", "updates"]
