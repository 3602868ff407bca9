"""`afield fit`."""


def fit() -> None:
    """Learn from reviews and save the model."""
