from sqlalchemy import UniqueConstraint

from pbp.models import Base

# These grow with the people and scenes of a server, or are emptied as they fill, and not with what is played.
SHORT = {"characters", "invites", "notes", "outbox", "read_marks", "saved_drafts", "seats", "transfers"}


def test_deleting_a_row_searches_no_long_table_for_those_that_refer_to_it():
    unindexed = []
    for table in (each for each in Base.metadata.sorted_tables if each.name not in SHORT):
        unique = [each for each in table.constraints if isinstance(each, UniqueConstraint)]
        leading = {index.columns[0].name for index in (table.primary_key, *table.indexes, *unique)}
        unindexed += [str(key.parent) for key in table.foreign_keys if key.parent.name not in leading]
    assert unindexed == []
