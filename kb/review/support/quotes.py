from kb.review.quotes import Found, Source, locate_quote, span_of

__all__ = ["Found", "Source", "locate_quote", "span_of"]
