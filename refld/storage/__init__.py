"""The SQLite state: schema, migrations and indexed tables."""
