"""The static site, drawn by the same pages as the live one."""
