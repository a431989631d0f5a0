"""The `confiqure` command."""
