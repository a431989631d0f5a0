"""The engine's second home: one deployment, with any number of replicas, that many hosts push to."""
