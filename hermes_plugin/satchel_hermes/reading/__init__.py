"""From a message to what the model is shown, and from a query to what a person is."""
