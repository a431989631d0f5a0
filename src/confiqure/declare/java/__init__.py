"""Java sources become a manifest. They are only read: nothing is compiled or run."""
