"""Host tools: arguments, permission and dispatch."""
