"""Frequencies, lemma lists, etymology and cognates."""
