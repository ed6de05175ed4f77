"""Writes. One public function is one transaction, and checks for itself that the reader may do it."""
