-- name: file
select media_type, content from attachments where key = ?;
