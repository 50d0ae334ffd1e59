"""SQL that takes a SQLite store back by one format, to test its migration."""

UNDO_0007 = (
    "DROP TABLE folders; DROP TABLE former; ALTER TABLE collections DROP COLUMN purged_at;"
    "ALTER TABLE documents DROP COLUMN failed_reader; ALTER TABLE approvals DROP COLUMN is_misread;"
    "ALTER TABLE approvals DROP COLUMN known;"
)
