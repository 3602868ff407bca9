"""Numbers that describe places and people: text vectors, item features, similarities."""
