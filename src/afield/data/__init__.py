"""The types that everything rests on, and the file in which they are kept."""
