"""`taste`, the default star model. docs/taste.md states the method."""
