"""A manifest compiled into fields, predicates and a gate graph. No I/O."""
