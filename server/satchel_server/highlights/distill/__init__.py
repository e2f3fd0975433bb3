"""What a language model makes of conversations: marks, summaries and reflections. Off unless asked for."""
