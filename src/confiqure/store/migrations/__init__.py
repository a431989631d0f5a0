"""Alembic migrations. They are append-only: a released one is never edited."""
