"""Small linear models that say what a sentence, a message or a reply is. They are fitted from `examples/`."""
