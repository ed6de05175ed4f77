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
from pbp.notifications.channels.errors import RetryLater, Undeliverable
from pbp.notifications.channels.recipients import message_for, messages_for
from pbp.notifications.inbox import NoticeView

SECONDS = 20
MAX_IN_DIGEST = 100
# Folding would encode the long address in List-Unsubscribe, which mail programs then cannot read.
POLICY = SMTP.clone(refold_source="none")


def send(row: Outgoing) -> None:
    user, letter = db.session.get(User, row.user_id), row.subject["letter"]
    if user is None or user.suspended:
        return
    mailbox, chosen = preferences.mailbox(user.id), preferences.choices(user.id)
    topics = () if chosen.mail_time == "never" or not mailbox.address else chosen.email
    if letter == "confirm":
        if mailbox.unconfirmed and mailbox.confirm_code == row.subject["code"]:
            _post(_letter(mailbox.unconfirmed, "Confirm your address", letter, user=user, code=mailbox.confirm_code))
    elif letter == "reset":
        if mailbox.address:
            token = issue_credential(user.id, "reset")
            _post(_letter(mailbox.address, "Set a new password", letter, user=user, token=token))
    elif letter == "digest":
        _digest(row, mailbox, topics)
    elif message := message_for(row, topics):
        _post(_news(mailbox, f"{message.headline} · {message.campaign}", [message]))


def _digest(row: Outgoing, mailbox: Mailbox, topics: list[str] | tuple[()]) -> None:
    theirs = Notice.member_id.in_(select(Member.id).where(Member.user_id == row.user_id))
    waiting = Notice.for_digest & (Notice.created_at <= now())
    if messages := messages_for(row, topics, waiting, MAX_IN_DIGEST):
        _post(_news(mailbox, f"Your games: {len(messages)} new", messages))
    with transaction():
        db.session.execute(update(Notice).where(theirs, waiting).values(for_digest=False))


def _news(mailbox: Mailbox, subject: str, messages: list[NoticeView]) -> EmailMessage:
    unsubscribe = f"{current_app.config['PBP'].public_url}/unsubscribe/{mailbox.unsubscribe_code}"
    letter = _letter(mailbox.address or "", subject, "news", messages=messages, unsubscribe=unsubscribe)
    letter.set_raw("List-Unsubscribe", f"<{unsubscribe}>")
    letter["List-Unsubscribe-Post"] = "List-Unsubscribe=One-Click"
    return letter


def _letter(to: str, subject: str, template: str, **values: object) -> EmailMessage:
    settings = current_app.config["PBP"]
    letter = EmailMessage(POLICY)
    letter["From"], letter["To"], letter["Date"] = settings.mail.sender, to, format_datetime(now())
    # The parser would decode a name that is dressed up as an encoded word, line breaks and all.
    letter["Subject"] = " ".join(subject.replace("=?", "= ?").split())
    letter["Message-ID"] = f"<{new_id()}{new_id()}@{parseaddr(settings.mail.sender)[1].partition('@')[2]}>"
    letter["Auto-Submitted"] = "auto-generated"
    text = render_template(f"notifications/letters/{template}.txt", origin=settings.public_url, **values)
    letter.set_content(text, cte="quoted-printable")
    return letter


def _post(letter: EmailMessage) -> None:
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
        raise (Undeliverable if code >= 500 else RetryLater)(f"the recipient was refused with {code}") from None
    except smtplib.SMTPDataError as error:
        raise (Undeliverable if error.smtp_code >= 500 else RetryLater)(
            f"the letter was refused with {error.smtp_code}"
        ) from None
    except OSError as error:
        # A wrong password or sender is the host's to put right, and the letter can wait for that.
        raise RetryLater(repr(error)) from None


def _connect(mail: Mail) -> smtplib.SMTP:
    # Left to itself, smtplib looks this machine's name up for every letter.
    name = urlsplit(current_app.config["PBP"].public_url).hostname.encode("idna").decode()
    if mail.security == "tls":
        return smtplib.SMTP_SSL(mail.host, mail.port, name, timeout=SECONDS, context=ssl.create_default_context())
    return smtplib.SMTP(mail.host, mail.port, name, timeout=SECONDS)
