"""The SQL that SQLite and PostgreSQL share: tables, rows, and what a driver must provide."""
