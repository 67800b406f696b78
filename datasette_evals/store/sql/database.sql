-- name: settings
pragma page_size = {page_bytes};
pragma synchronous = normal;
pragma journal_size_limit = 33554432;

-- name: scratch_settings
pragma synchronous = off;
pragma journal_mode = memory;
