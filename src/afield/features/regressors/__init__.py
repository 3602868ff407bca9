"""The divergent-recommendations report's learners, each kept as plain arrays."""
