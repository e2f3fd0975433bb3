"""What a home keeps on disk between runs. `transaction.State` is the way in, and each kind of record has a module."""
