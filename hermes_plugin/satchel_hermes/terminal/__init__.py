"""What every command shares on a terminal: output, questions and the exit status."""
