"""Annotators turn passages of text into tokens with sentence, offsets, lemma and POS."""
