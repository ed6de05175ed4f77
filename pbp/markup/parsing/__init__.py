"""Reading a text into a document, and refusing what could publish a secret by mistake."""
