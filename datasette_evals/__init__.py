"""LLM eval results in one SQLite file, shown by Datasette."""
