from kb.text.words import COMMON, MOST_QUERY_TERMS, composed, folded, query_terms, searchable, words_of

__all__ = ["COMMON", "MOST_QUERY_TERMS", "composed", "folded", "query_terms", "searchable", "words_of"]
