"""E-mail, through the host's SMTP server."""

import smtplib
import ssl
from contextlib import closing, suppress
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import format_datetime, parseaddr
from urllib.parse import urlsplit

from flask import current_app, render_template
from sqlalchemy import select, update

from pbp.accounts.commands import issue_credential
from pbp.config import Mail
from pbp.db.session import release, transaction
from pbp.effects import preferences
from pbp.models import Mailbox, Member, Notice, Outgoing, User, db, new_id, now
from pbp.models.notices import MailTime
from pbp.models.outbox import MailKind
from pbp.notifications.channels.errors import RetryLater, Undeliverable
from pbp.notifications.channels.recipients import message_for, messages_for
from pbp.notifications.inbox import NoticeView

TIMEOUT_SECONDS = 20
MAX_IN_DIGEST = 100
# Folding would encode the long address in List-Unsubscribe, which mail programs then cannot read.
POLICY = SMTP.clone(refold_source="none")


def send(row: Outgoing) -> None:
    """Writes and sends the e-mail that a row asks for, unless it is no longer wanted."""
    user = db.session.get(User, row.user_id)
    if user is None or user.suspended:
        return
    kind = row.subject["letter"]
    mailbox = preferences.mailbox(user.id)
    if kind == MailKind.CONFIRM:
        if mailbox.unconfirmed and mailbox.confirm_code == row.subject["code"]:
            _deliver(_compose(mailbox.unconfirmed, "Confirm your address", kind, user=user, code=mailbox.confirm_code))
    elif kind == MailKind.RESET:
        if mailbox.address:
            token = issue_credential(user.id, "reset")
            _deliver(_compose(mailbox.address, "Set a new password", kind, user=user, token=token))
    elif kind == MailKind.DIGEST:
        _send_digest(row, mailbox)
    elif message := message_for(row, _topics(mailbox)):
        _deliver(_compose_notices(mailbox, f"{message.headline} · {message.campaign}", [message]))


def _topics(mailbox: Mailbox) -> list[str]:
    """The topics that a mailbox's owner wants by e-mail."""
    chosen = preferences.choices(mailbox.user_id)
    if chosen.mail_time == MailTime.NEVER or not mailbox.address:
        return []
    return chosen.email


def _send_digest(row: Outgoing, mailbox: Mailbox) -> None:
    theirs = Notice.member_id.in_(select(Member.id).where(Member.user_id == row.user_id))
    waiting = Notice.for_digest & (Notice.created_at <= now())
    if messages := messages_for(row, _topics(mailbox), waiting, MAX_IN_DIGEST):
        _deliver(_compose_notices(mailbox, f"Your games: {len(messages)} new", messages))
    with transaction():
        db.session.execute(update(Notice).where(theirs, waiting).values(for_digest=False))


def _compose_notices(mailbox: Mailbox, subject: str, messages: list[NoticeView]) -> EmailMessage:
    unsubscribe = f"{current_app.config['PBP'].public_url}/unsubscribe/{mailbox.unsubscribe_code}"
    letter = _compose(mailbox.address or "", subject, "news", messages=messages, unsubscribe=unsubscribe)
    letter.set_raw("List-Unsubscribe", f"<{unsubscribe}>")
    letter["List-Unsubscribe-Post"] = "List-Unsubscribe=One-Click"
    return letter


def _compose(to: str, subject: str, template: str, **values: object) -> EmailMessage:
    settings = current_app.config["PBP"]
    letter = EmailMessage(POLICY)
    letter["From"] = settings.mail.sender
    letter["To"] = to
    letter["Date"] = format_datetime(now())
    # The parser would decode a name that is dressed up as an encoded word, line breaks and all.
    letter["Subject"] = " ".join(subject.replace("=?", "= ?").split())
    _, sender = parseaddr(settings.mail.sender)
    _, _, domain = sender.partition("@")
    letter["Message-ID"] = f"<{new_id()}{new_id()}@{domain}>"
    letter["Auto-Submitted"] = "auto-generated"
    text = render_template(f"notifications/letters/{template}.txt", origin=settings.public_url, **values)
    letter.set_content(text, cte="quoted-printable")
    return letter


def _deliver(letter: EmailMessage) -> None:
    mail: Mail = current_app.config["PBP"].mail
    release()
    try:
        with closing(_connect(mail)) as server:
            if mail.security == "starttls":
                server.starttls(context=ssl.create_default_context())
            if mail.user:
                server.login(mail.user, mail.password)
            server.send_message(letter)
            # It has been taken, so a failure from here on must not send it again.
            with suppress(OSError):
                server.quit()
    except smtplib.SMTPRecipientsRefused as error:
        code = min(code for code, _ in error.recipients.values())
        raise _refused("recipient", code) from None
    except smtplib.SMTPDataError as error:
        raise _refused("letter", error.smtp_code) from None
    except OSError as error:
        # A wrong password or sender is the host's to put right, and the letter can wait for that.
        raise RetryLater(repr(error)) from None


def _refused(what: str, code: int) -> Exception:
    """The error for an SMTP refusal, which is permanent from 500 up."""
    reason = f"the {what} was refused with {code}"
    return Undeliverable(reason) if code >= 500 else RetryLater(reason)


def _connect(mail: Mail) -> smtplib.SMTP:
    # Left to itself, smtplib looks this machine's name up for every letter.
    name = urlsplit(current_app.config["PBP"].public_url).hostname.encode("idna").decode()
    if mail.security == "tls":
        return smtplib.SMTP_SSL(
            mail.host, mail.port, name, timeout=TIMEOUT_SECONDS, context=ssl.create_default_context()
        )
    return smtplib.SMTP(mail.host, mail.port, name, timeout=TIMEOUT_SECONDS)
