"""The whole corpus in one index: every sentence of a word or phrase, and the company that it keeps."""
