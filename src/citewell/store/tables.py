"""The tables as they are today. Every change here needs a migration."""

from datetime import UTC, datetime

import sqlalchemy as sa

metadata = sa.MetaData()

_BIG = sa.Integer().with_variant(sa.BigInteger(), "postgresql")

UNFINISHED = "queued", "running"
# The kind of a history entry that holds a reviewer's edit. Nobody asked it, so it is never listed.
EDIT = "edit"
# Stands in the place of purged text.
PURGED = "[purged]"


class _Moment(sa.TypeDecorator[datetime]):
    """A time in UTC. SQLite gives it back without its zone."""

    impl, cache_ok = sa.DateTime(timezone=True), True

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and (value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC))


collections = sa.Table(
    "collections",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("embedder", sa.Text, nullable=False),
    # A new random value with every change, so that derived files know when they are stale.
    sa.Column("revision", sa.Text, nullable=False),
    sa.Column("purged_at", _Moment),
)

contents = sa.Table(
    "contents",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("hash", sa.Text, nullable=False),
    sa.Column("reader", sa.Text, nullable=False),
    sa.Column("structure", sa.JSON, nullable=False),
    sa.Column("text", sa.Text, nullable=False),
    sa.Column("original", sa.LargeBinary, nullable=False),
    sa.UniqueConstraint("hash", "reader", name="uq_contents_hash"),
)

BEFORE_ASIDE = "\x1f"

documents = sa.Table(
    "documents",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("collection", sa.ForeignKey("collections.name"), nullable=False),
    sa.Column("path", sa.Text, nullable=False),
    sa.Column("source", sa.Text, nullable=False),
    sa.Column("content_id", sa.ForeignKey("contents.id"), nullable=False, index=True),
    sa.Column("stamp", sa.Text, nullable=False),
    sa.Column("device", sa.Text, nullable=False),
    # What is missing from its text, and then each aside on how it was read, behind BEFORE_ASIDE.
    sa.Column("warning", sa.Text),
    sa.Column("ingested_at", _Moment, nullable=False),
    # A newer reader that could not read it again, so that it keeps the text of an older one.
    sa.Column("failed_reader", sa.Text),
    # Where a person finds the original of a file in a remote folder.
    sa.Column("url", sa.Text),
    sa.UniqueConstraint("collection", "path", name="uq_documents_path"),
    sa.UniqueConstraint("collection", "source", name="uq_documents_source"),
)

# The versions that each name has had. By them a purge finds a document's past, and a late answer learns of the purge.
former = sa.Table(
    "former",
    metadata,
    sa.Column("position", sa.Integer, primary_key=True),
    sa.Column("collection", sa.Text, nullable=False, index=True),
    sa.Column("source", sa.Text, nullable=False),
    sa.Column("version", sa.Text, nullable=False, index=True),
    sa.Column("purged_at", _Moment),
)

folders = sa.Table(
    "folders",
    metadata,
    sa.Column("collection", sa.Text, primary_key=True),
    sa.Column("path", sa.Text, primary_key=True),
    sa.Column("origin", sa.Text, primary_key=True),
    sa.Column("include", sa.JSON, nullable=False),
    sa.Column("exclude", sa.JSON, nullable=False),
    sa.Column("encoding", sa.Text, nullable=False),
    sa.Column("identity", sa.Text, nullable=False),
    sa.Column("unrecorded_until", sa.Float, nullable=False, server_default="0"),
)

passages = sa.Table(
    "passages",
    metadata,
    sa.Column("id", _BIG, primary_key=True),
    sa.Column("document_id", sa.ForeignKey("documents.id", ondelete="CASCADE"), nullable=False, index=True),
    sa.Column("chunk", sa.Integer, nullable=False),
    sa.Column("start_offset", sa.Integer, nullable=False),
    sa.Column("end_offset", sa.Integer, nullable=False),
    sa.Column("vector", sa.LargeBinary, nullable=False),
    sqlite_autoincrement=True,
)

terms = sa.Table(
    "terms",
    metadata,
    sa.Column("document_id", sa.ForeignKey("documents.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("kind", sa.Text, primary_key=True),
    sa.Column("phrase", sa.Text, primary_key=True),
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("occurrences", sa.Integer, nullable=False),
    sa.Index("ix_terms_key", "kind", "key"),
    sqlite_with_rowid=False,
)

history = sa.Table(
    "history",
    metadata,
    sa.Column("position", _BIG, primary_key=True),
    sa.Column("id", sa.Text, nullable=False),
    sa.Column("collection", sa.Text, nullable=False, index=True),
    sa.Column("asked_at", _Moment, nullable=False),
    sa.Column("answer", sa.JSON, nullable=False),
    # A hash of all that a questionnaire's row depends on. A later run with the same key takes this answer.
    sa.Column("row_key", sa.Text, index=True),
    sa.Column("kind", sa.Text, nullable=False, server_default="ask"),
    # The id of the first question of its conversation.
    sa.Column("thread", sa.Text, index=True),
    sa.Column("lesson", sa.JSON),
    # The id of the user who asked. Empty for the administrator.
    sa.Column("asker", sa.Text, nullable=False, server_default=""),
    sa.UniqueConstraint("id", name="uq_history_id"),
)

approvals = sa.Table(
    "approvals",
    metadata,
    sa.Column("collection", sa.ForeignKey("collections.name"), primary_key=True),
    # The question's words and symbols, in lower case.
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("question", sa.Text, nullable=False),
    sa.Column("answer", sa.Text, nullable=False),
    sa.Column("source", sa.Text, nullable=False),
    sa.Column("path", sa.Text, nullable=False),
    sa.Column("sheet", sa.Text),
    sa.Column("row", sa.Integer, nullable=False),
    # The entry of the history that holds its quotes, if citewell wrote it.
    sa.Column("answer_id", sa.Text),
    sa.Column("approved_at", _Moment, nullable=False),
    # Its quote was misread, as a later reading of the same file showed. It is kept, but not reused.
    sa.Column("is_misread", sa.Boolean, nullable=False, server_default=sa.false()),
    # Short digests of the statements that bore on it when it was approved.
    sa.Column("known", sa.Text, nullable=False, server_default=""),
    # A withdrawn answer is kept, so that an older questionnaire cannot bring it back.
    sa.Column("withdrawn_at", _Moment),
    # The questionnaire's row whose edit withdrew it. Undoing the edit restores it.
    sa.Column("withdrawn_by", sa.Text, nullable=False, server_default=""),
    # Short digests of the answers that this question had before, and of their files' paths.
    sa.Column("replaced", sa.Text, nullable=False, server_default=""),
    # The names of the people who decided.
    sa.Column("approved_by", sa.Text, nullable=False, server_default="administrator"),
    sa.Column("withdrawer", sa.Text),
    sa.Column("vector", sa.LargeBinary, nullable=False),
)

jobs = sa.Table(
    "jobs",
    metadata,
    sa.Column("position", sa.Integer, primary_key=True),
    sa.Column("id", sa.Text, nullable=False),
    sa.Column("collection", sa.Text, nullable=False, index=True),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("status", sa.Text, nullable=False),
    sa.Column("done", sa.Integer, nullable=False),
    sa.Column("total", sa.Integer, nullable=False),
    # Starts that did not end in order. A job that keeps killing its process is given up.
    sa.Column("attempts", sa.Integer, nullable=False),
    sa.Column("options", sa.JSON, nullable=False),
    sa.Column("report", sa.JSON),
    sa.Column("error", sa.Text),
    sa.Column("created_at", _Moment, nullable=False),
    sa.UniqueConstraint("id", name="uq_jobs_id"),
)

job_files = sa.Table(
    "job_files",
    metadata,
    sa.Column("job_id", sa.ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("position", sa.Integer, primary_key=True),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("data", sa.LargeBinary, nullable=False),
    # What came of an upload's file. Its data goes then.
    sa.Column("report", sa.JSON),
)

# What came of a questionnaire's row, and what a reviewer made of it. Its quotes are in the history alone.
job_rows = sa.Table(
    "job_rows",
    metadata,
    sa.Column("job_id", sa.ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("position", sa.Integer, primary_key=True),
    sa.Column("answer_id", sa.Text),
    sa.Column("error", sa.Text),
    sa.Column("edit", sa.JSON),
    # The entry of the history that holds the edit's evidence.
    sa.Column("edit_id", sa.Text),
    # A digest of the answer that was approved in this questionnaire, also if it is not for reuse, as "N/A".
    sa.Column("accepted", sa.Text),
    # Whether the present filling is done with it. Until then it shows the answer of the one before.
    sa.Column("is_settled", sa.Boolean, nullable=False, server_default=sa.false()),
    sa.Column("edited_by", sa.Text),
    sa.Column("edited_at", _Moment),
    sa.Column("accepted_by", sa.Text),
    sa.Column("accepted_at", _Moment),
    sa.Column("assignee", sa.Text),
)

# Files that could not be read. They are named beside an "I don't know", and not tried again until they change.
unread = sa.Table(
    "unread",
    metadata,
    sa.Column("collection", sa.Text, primary_key=True),
    sa.Column("path", sa.Text, primary_key=True),
    sa.Column("source", sa.Text, nullable=False),
    sa.Column("attempt", sa.Text, nullable=False),
    sa.Column("reason", sa.Text, nullable=False),
    # The bytes of one that waits for its password.
    sa.Column("locked", sa.LargeBinary),
)

# One for each question that was reviewed, or drawn for review. `drawn` is its place in the random sample.
reviews = sa.Table(
    "reviews",
    metadata,
    sa.Column("collection", sa.Text, primary_key=True),
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("answer_id", sa.Text, nullable=False),
    sa.Column("is_right", sa.Boolean),
    sa.Column("correction", sa.Text, nullable=False),
    sa.Column("drawn", sa.Integer),
)

# The labels are kept and not a threshold, so that they serve any error rate. They hold no text.
calibrations = sa.Table(
    "calibrations",
    metadata,
    sa.Column("collection", sa.Text, primary_key=True),
    # A hash of the models and settings that the scores depend on.
    sa.Column("setup", sa.Text, primary_key=True),
    sa.Column("fitted_at", _Moment, nullable=False),
    sa.Column("is_random", sa.Boolean, nullable=False),
    # For each question, the score of each answer that some threshold would give, and whether it is right.
    sa.Column("ladders", sa.JSON, nullable=False),
)

users = sa.Table(
    "users",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("name", sa.Text, nullable=False),
    # The name in lower case.
    sa.Column("key", sa.Text, nullable=False),
    sa.Column("is_admin", sa.Boolean, nullable=False),
    # By collection.
    sa.Column("roles", sa.JSON, nullable=False),
    # Through an identity provider, which then decides the roles.
    sa.Column("signs_in", sa.Boolean, nullable=False),
    sa.Column("added_at", _Moment, nullable=False),
    sa.UniqueConstraint("key", name="uq_users_key"),
)

tokens = sa.Table(
    "tokens",
    metadata,
    sa.Column("hash", sa.Text, primary_key=True),
    sa.Column("user_id", sa.ForeignKey("users.id", ondelete="CASCADE"), nullable=False),
    sa.Column("expires_at", _Moment),
)

# People are named, since the record outlasts their accounts.
activity = sa.Table(
    "activity",
    metadata,
    sa.Column("position", _BIG, primary_key=True),
    sa.Column("collection", sa.Text, nullable=False, index=True),
    sa.Column("at", _Moment, nullable=False),
    sa.Column("person", sa.Text, nullable=False),
    sa.Column("act", sa.Text, nullable=False),
    sa.Column("subject", sa.Text, nullable=False),
)
