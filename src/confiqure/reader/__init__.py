"""A message in, proposed writes out, with no LLM."""
