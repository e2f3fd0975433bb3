"""The search index of an SQLite store, as arrays that are mapped from files beside the database.

A *segment* holds some passages of one space. The table `segments` divides a space's passage numbers into *ranges*, each
with the file of its segment and the revision at which that was written. A passage that has changed since is *pending*:
it is read from the database, and hides its copy in the file. *Flushing* writes the pending passages into new files.

A *shelf* is the number of one space of one account, in the table `shelves`.

The database holds everything, so a file that is missing or damaged only makes the passages of its range pending.
"""
