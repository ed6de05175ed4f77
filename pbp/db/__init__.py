"""Connections, transactions and migrations, with the same meaning on SQLite and PostgreSQL."""
