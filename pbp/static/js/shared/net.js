import { $, $$, element } from "./dom.js";
import { localise } from "./times.js";

const PATIENCE_MS = 20_000;

/** Signing in again in another tab can bring a new token. */
function useToken(token) {
  for (const input of $$("[name=csrf_token]")) input.value = token;
}

export function newFormKey() {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}

/** The server takes a form once for each key, so this makes the next sending a new one. */
export function renewKeys(root) {
  for (const input of $$("[name=form_key]", root)) input.value = newFormKey();
}

export function parse(html) {
  return localise(new DOMParser().parseFromString(html, "text/html"));
}

/** Fetches a page, or sends a form and fetches the page that follows. Rejects when there is no answer. */
export async function fetchPage(url, body) {
  const response = await fetch(url, { method: body ? "POST" : "GET", body, signal: AbortSignal.timeout(PATIENCE_MS) });
  return { ok: response.ok, status: response.status, url: response.url, page: parse(await response.text()) };
}

/** Answers `{status, ...json}`, with status 0 when the server could not be reached. */
export async function fetchJson(url, fields, { keepalive = false, retried = false } = {}) {
  let answer;
  try {
    const csrf_token = $("[name=csrf_token]")?.value ?? "";
    const response = await fetch(url, {
      method: fields ? "POST" : "GET",
      body: fields && new URLSearchParams({ ...fields, csrf_token }),
      headers: { Accept: "application/json" },
      keepalive,
      signal: AbortSignal.timeout(PATIENCE_MS),
    });
    answer = { ...(await response.json()), status: response.status, ok: response.ok };
  } catch {
    return { status: 0, ok: false, message: "The server did not answer." };
  }
  if (answer.code !== "csrf" || retried) return answer;
  useToken(answer.csrf_token);
  return fetchJson(url, fields, { keepalive, retried: true });
}

/** Answers the page that follows a form, or null when there is no answer. */
export async function sendForm(form, submitter) {
  form.ariaBusy = "true";
  const answer = await fetchPage(form.action, new URLSearchParams(new FormData(form, submitter))).catch(() => null);
  form.ariaBusy = null;
  // After any other failure the form may have been taken, so sending it again must be a repeat.
  if (answer?.status === 409) renewKeys(form);
  const token = answer && $("[name=csrf_token]", answer.page);
  if (token) useToken(token.value);
  return answer;
}

/** Why a form was not taken, from the page that came back in place of its own, if any did. */
export function trouble(page) {
  if (!page) return "The server did not answer. Try again.";
  if ($("[name=password]", page)) return "Your sign-in has ended. Sign in from another tab, then try again here.";
  return $(".notice.bad p, .field .error", page)?.textContent ?? "That was not sent. Try again.";
}

/** Says so above the form, which stays as it was written. */
export function showTrouble(form, page) {
  $(".trouble", form)?.remove();
  form.prepend(element("p", { className: "notice bad trouble", role: "alert" }, trouble(page)));
}
