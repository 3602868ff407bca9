"""Metrics, tuning and reports, measured through the code that serves."""
