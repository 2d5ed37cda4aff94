"""The questions that follow a ranking: when did a word change, is it only genre, and among whom?"""
