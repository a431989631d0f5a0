"""The one way to change a record: read, rules, host check, commit."""
