"""Step 4: makes `results` with their `scores`, then `runs`, whose keys come from `fingerprints`."""
