"""A run under faults, judged by what its clients were told. docs/faults.md explains it."""
