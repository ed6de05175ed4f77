// Keeps the page's address true to where the reader is, so that a reload or the Back button returns them there.

import { $ } from "../shared/dom.js";

const root = $("#transcript");

function keep(state) {
  history.replaceState({ ...history.state, ...state }, "");
}

/** After "Mark unread", the page marks nothing as read. That outlives a reload, which a phone may do by itself. */
export const isHeld = () => history.state?.held === true;
export const hold = (held) => keep({ held });

/** Whether this page loaded itself again while nobody was before it. */
export const wasUnattended = history.state?.unattended === true;
if (wasUnattended) keep({ unattended: false });

export function reload({ unattended }) {
  keep({ unattended });
  location.reload();
}

/** Makes the address open at a post or, with none, at the reader's place. */
export function remember(id) {
  const query = new URLSearchParams("marks" in root.dataset ? "" : root.dataset.changes.split("?")[1]);
  if (id) query.set("at", id);
  const address = location.pathname + (String(query) ? `?${query}` : "");
  if (address !== location.pathname + location.search + location.hash) history.replaceState(history.state, "", address);
}

/** Makes the address open at the first unread post, even for somebody who has read none. */
export function rememberUnread() {
  history.replaceState(history.state, "", `${location.pathname}?unread`);
}
