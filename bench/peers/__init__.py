"""The same settings chat, built on other frameworks."""
