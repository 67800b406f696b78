"""Step 1: finds the rows in a file, wherever they stand, and gives their cells as grids.

`files` tells the kind of file, and hands it on:

- `delimited` and `workbook` read CSV and Excel. In both, `sheet` finds the header.
- `documents` reads JSON. `nesting` searches it for `groups` of objects, `siblings` joins those
  that belong together, and their `traits` show which of them are the results. Where a mapping
  says where they are, `told` follows its path instead.

`footers` finds the rows of totals. Then `paths` makes a column of each nested value, and
`side_by_side` gives each variant a row of its own. `unread` later looks for cases that were missed.
"""
