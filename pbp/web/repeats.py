"""Makes every form act once, however often it is sent.

Each page's forms carry a random key. The first request with a given key, address and fields claims a receipt, and
leaves its answer there. A repeat waits for that answer and gets a copy. A form that is turned down leaves no receipt.

An answer can hold a sign-in, a token or a reset link. So it is encrypted, with a key made from the form and the
browser's cookie, which are not stored.
"""

import base64
import hashlib
import json
import os
import secrets
import time
import zlib
from dataclasses import asdict, dataclass
from datetime import timedelta
from typing import Any

from cryptography.fernet import Fernet
from flask import Flask, Response, g, request, session
from flask.sessions import session_json_serializer
from werkzeug.datastructures import FileStorage

from pbp.accounts.queries import credential_holder
from pbp.errors import Conflict
from pbp.http import receipts
from pbp.http.context import is_api
from pbp.models import now

FIELD = "form_key"
# Shorter than a script waits for an answer.
MAX_WAIT = timedelta(seconds=15)
POLL_SECONDS = 0.05
NO_RECEIPT = {
    # These are frequent, and a repeat of them changes nothing.
    *("composer.post", "composer.edit", "drafts.keep", "scenes.mark_read", "reactions.react"),
    # Nor does a repeat of these, and a receipt would record when somebody asked.
    *("safety.pause", "safety.draw"),
    # A mail program sends this, with no cookie.
    "notices.unsubscribe",
}
UNANSWERED = "This was sent before, and no answer came. It may have been done: look before you send it again."


@dataclass(frozen=True)
class FormSubmission:
    """The form in this request: the name of its receipt, and the cipher for its answer."""

    digest: str
    cipher: Fernet
    sign_in: str | None


@dataclass(frozen=True)
class StoredResponse:
    """The answer to a form, as its receipt keeps it."""

    status: int
    headers: list[tuple[str, str]]
    body: str
    # The key of the forms in the body.
    form_key: str | None
    # The cookie as the answer left it, with its sign-in and its messages.
    session: dict[str, Any]
    earlier_sign_in: str | None


def install(app: Flask) -> None:
    """Makes the app check each form for a repeat, and keep each answer.

    Call after the rate limits are installed, so that a request which they refuse writes nothing.
    """
    app.jinja_env.globals.update(form_key=form_key)
    app.before_request(_claim)
    app.after_request(_keep_answer)


def form_key() -> str:
    """The key for the forms of the page that is being rendered."""
    if "form_key" not in g:
        g.form_key = secrets.token_hex(16)
    return str(g.form_key)


def earlier_response() -> Response | None:
    """The answer that this request's form has had already, if any."""
    submission = _submission()
    if submission is None:
        return None
    answer = _await_answer(submission)
    return _replay(answer) if answer and _may_have(answer) else None


def _claim() -> Response | None:
    """Claims the receipt for this request's form or, for a repeat, returns the first answer."""
    submission = _submission()
    if submission is None:
        return None
    while not receipts.claim(submission.digest):
        answer = _await_answer(submission)
        if answer is None:
            # The first was turned down, so this one has a try of its own.
            continue
        if _may_have(answer):
            return _replay(answer)
        receipts.discard(submission.digest)
    g.form_submission = submission
    return None


def _submission() -> FormSubmission | None:
    """The form in this request, or None if it takes no receipt."""
    if request.method != "POST" or is_api() or request.endpoint in (None, *NO_RECEIPT):
        return None
    if not (request.form.get(FIELD) and "csrf_token" in session):
        return None
    # The form's CSRF token is signed anew for each page. The cookie's stays the same.
    fields = [(name, values) for name, values in sorted(request.form.lists()) if name != "csrf_token"]
    files = [(name, file.filename, _size(file)) for name, file in request.files.items(multi=True)]
    whole = json.dumps([session["csrf_token"], request.full_path, fields, files])
    secret = hashlib.sha512(whole.encode()).digest()
    cipher = Fernet(base64.urlsafe_b64encode(secret[32:]))
    return FormSubmission(digest=secret[:32].hex(), cipher=cipher, sign_in=session.get("_user_id"))


def _size(file: FileStorage) -> int:
    size = file.stream.seek(0, os.SEEK_END)
    file.stream.seek(0)
    return size


def _await_answer(submission: FormSubmission) -> StoredResponse | None:
    """Waits while the first request is at work. Returns nothing if there is no receipt."""
    while receipt := receipts.find(submission.digest):
        if receipt.answer:
            packed = submission.cipher.decrypt(receipt.answer)
            return StoredResponse(**session_json_serializer.loads(zlib.decompress(packed).decode()))
        if now() - receipt.created_at > MAX_WAIT:
            # Its process may have died before the act or after it. Only the sender can see which.
            raise Conflict(UNANSWERED)
        time.sleep(POLL_SECONDS)
    return None


def _may_have(answer: StoredResponse) -> bool:
    """Whether this request may be given a stored answer.

    An answer lasts no longer than its sign-in, and is not for the next person at the same browser.
    """
    sign_in = answer.session.get("_user_id")
    if session.get("_user_id") not in (answer.earlier_sign_in, sign_in):
        return False
    return sign_in is None or credential_holder("browser", sign_in) is not None


def _replay(answer: StoredResponse) -> Response:
    """Rebuilds a stored answer, and sets the cookie as that answer left it."""
    session.clear()
    session.update(answer.session)
    # The forms of the first copy may have been used since.
    body = answer.body.replace(answer.form_key, form_key()) if answer.form_key else answer.body
    return Response(body, answer.status, answer.headers)


def _keep_answer(response: Response) -> Response:
    """Stores a successful answer in the receipt that this request claimed, or else gives the receipt up."""
    submission: FormSubmission | None = g.pop("form_submission", None)
    if submission:
        # A download changes nothing, and is too large to keep.
        keeps = response.status_code < 400 and not response.is_streamed
        receipts.store_answer(submission.digest, _encrypted(submission, response) if keeps else None)
    return response


def _encrypted(submission: FormSubmission, response: Response) -> bytes:
    answer = StoredResponse(
        status=response.status_code,
        headers=list(response.headers),
        body=response.get_data(as_text=True),
        form_key=g.get("form_key"),
        session=dict(session),
        earlier_sign_in=submission.sign_in,
    )
    return submission.cipher.encrypt(zlib.compress(session_json_serializer.dumps(asdict(answer)).encode()))
