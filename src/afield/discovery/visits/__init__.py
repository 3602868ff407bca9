"""Step 3 of a list: would this person go?"""
