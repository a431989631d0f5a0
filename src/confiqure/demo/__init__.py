"""A small host: the back office of an online seller. `confiqure demo` serves it."""
