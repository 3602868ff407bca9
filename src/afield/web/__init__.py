"""The JSON service and the web page."""
