"""The console for a host's developers. It only reads; what it changes goes through the host routes."""
