"""For hosts' tests: a strict scripted model, and in `fixtures` the `make_app` pytest fixture."""

from confiqure.testing.script import Script, calls, says, updates

__all__ = ["Script", "calls", "says", "updates"]
