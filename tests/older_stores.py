"""SQL that takes a SQLite store back by one format, to test its migration."""

UNDO_0007 = (
    "DROP TABLE folders; DROP TABLE former; ALTER TABLE collections DROP COLUMN purged_at;"
    "ALTER TABLE documents DROP COLUMN failed_reader; ALTER TABLE approvals DROP COLUMN is_misread;"
    "ALTER TABLE approvals DROP COLUMN known;"
)
UNDO_0006 = "ALTER TABLE job_files DROP COLUMN report; ALTER TABLE job_rows DROP COLUMN is_settled;"
UNDO_0003 = (
    "DROP TABLE reviews; DROP TABLE calibrations;"
    "DROP TABLE unread; DROP TABLE job_rows; DROP TABLE job_files; DROP TABLE jobs; DROP INDEX ix_history_thread;"
    "ALTER TABLE history DROP COLUMN kind; ALTER TABLE history DROP COLUMN thread;"
    "ALTER TABLE history DROP COLUMN lesson;"
)
UNDO_0002 = (
    "DROP TABLE approvals; DROP INDEX ix_history_row_key; ALTER TABLE history DROP COLUMN row_key;"
    "UPDATE history SET answer = json_remove(answer, '$.remarks');"
)
