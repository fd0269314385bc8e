"""Only what Git hooks that 0.1.0 installed call, until kb has rewritten them."""
