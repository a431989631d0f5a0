"""A proposal in, accepted and rejected writes out. No I/O."""
