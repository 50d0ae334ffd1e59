"""SQL that takes a SQLite store back to the released format, to test its migrations."""

BACK_TO_0006 = (
    "DROP TABLE folders; DROP TABLE former; ALTER TABLE collections DROP COLUMN purged_at;"
    "ALTER TABLE documents DROP COLUMN failed_reader; ALTER TABLE approvals DROP COLUMN is_misread;"
    "ALTER TABLE approvals DROP COLUMN known; ALTER TABLE approvals DROP COLUMN withdrawn_at;"
    "ALTER TABLE approvals DROP COLUMN withdrawn_by; ALTER TABLE approvals DROP COLUMN replaced;"
    "ALTER TABLE job_rows DROP COLUMN edit_id; ALTER TABLE job_rows DROP COLUMN accepted;"
    "ALTER TABLE unread DROP COLUMN locked; DROP TABLE tokens; DROP TABLE users; DROP TABLE activity;"
    "ALTER TABLE history DROP COLUMN asker; ALTER TABLE documents DROP COLUMN url;"
    "ALTER TABLE approvals DROP COLUMN approved_by; ALTER TABLE approvals DROP COLUMN withdrawer;"
    "ALTER TABLE job_rows DROP COLUMN edited_by; ALTER TABLE job_rows DROP COLUMN edited_at;"
    "ALTER TABLE job_rows DROP COLUMN accepted_by; ALTER TABLE job_rows DROP COLUMN accepted_at;"
    "ALTER TABLE job_rows DROP COLUMN assignee;"
)
