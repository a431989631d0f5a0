"""The HTTP API, the chat page and the embed script."""
