"""From paths to stored runs: finds files, reads them and hands the runs to the store."""
