"""What a language model makes of conversations: facts, summaries and reflections. Off unless one is set."""
