"""Datasette hooks. Everything in this package only reads."""
