"""Flat results and scores for other tools, streamed so that memory stays flat."""
