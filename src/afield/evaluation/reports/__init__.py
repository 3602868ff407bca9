"""Self-contained pages with plots. Importing `plots` loads matplotlib, so only a report does."""
