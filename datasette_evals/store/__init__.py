"""The database: its schema, and everything that writes to it. Knows no tool by name."""
