"""Decorators and markers, and the manifest that they become."""
