"""Step 4 of a list: how many stars would this person give?"""
