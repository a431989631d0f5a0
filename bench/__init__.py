"""The benchmarks. docs/performance.md gives their method and their figures."""

import os

# Nothing may leave the machine, and every process keeps its bytecode, as an installed package does.
os.environ.update(PYDANTIC_AI_NO_VERSION_CHECK="1", LANGSMITH_TRACING="false", PYTHONDONTWRITEBYTECODE="")
