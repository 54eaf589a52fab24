"""The workspace: its database schema, migrations, queries and stored files."""
