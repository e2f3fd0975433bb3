"""Reading and writing memory. `memory.py` builds each class here, and hands it the collaborators that it uses."""
