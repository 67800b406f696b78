-- name: of_suite
suite = ?;
