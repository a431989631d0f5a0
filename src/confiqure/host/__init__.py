"""The engine's port to the host application, in process and over HTTP."""
