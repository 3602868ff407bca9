"""From a request to a list: who, where, would they go, is it new, variety, and why."""
