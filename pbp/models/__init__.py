"""The tables, a file to a subject. Nothing here commits."""

from pbp.models.accounts import Credential, Setting, SignInAttempt, User
from pbp.models.base import Base, db, new_id, now
from pbp.models.campaigns import ROLES, Campaign, Invite, Member
from pbp.models.characters import Character, Image
from pbp.models.ledger import Entry, Key, Roll
from pbp.models.moderation import DeskItem, LogLine
from pbp.models.notices import Notice
from pbp.models.outbox import Outgoing
from pbp.models.play import Answer, Call, Round, SheetVersion, Spend, Turn
from pbp.models.posts import Post, Revision
from pbp.models.scenes import Change, Chapter, ReadMark, Scene, Seat

__all__ = [
    "ROLES",
    "Answer",
    "Base",
    "Call",
    "Campaign",
    "Change",
    "Chapter",
    "Character",
    "Credential",
    "DeskItem",
    "Entry",
    "Image",
    "Invite",
    "Key",
    "LogLine",
    "Member",
    "Notice",
    "Outgoing",
    "Post",
    "ReadMark",
    "Revision",
    "Roll",
    "Round",
    "Scene",
    "Seat",
    "Setting",
    "SheetVersion",
    "SignInAttempt",
    "Spend",
    "Turn",
    "User",
    "db",
    "new_id",
    "now",
]
