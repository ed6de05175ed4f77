// Shows times in the reader's zone and language.

import { $$ } from "./dom.js";

const format = (options) => new Intl.DateTimeFormat(undefined, options).format;
const clock = format({ timeStyle: "short" });
const thisYear = format({ day: "numeric", month: "short" });
const otherYear = format({ dateStyle: "medium" });
const weekday = format({ weekday: "short", day: "numeric", month: "short" });
const whole = format({ dateStyle: "full", timeStyle: "long" });

/** Returns the words that go before a time of day: none for today. */
function day(moment, today) {
  if (moment.toDateString() === today.toDateString()) return "";
  const yesterday = new Date(today.getFullYear(), today.getMonth(), today.getDate() - 1);
  if (moment.toDateString() === yesterday.toDateString()) return "yesterday ";
  const tomorrow = new Date(today.getFullYear(), today.getMonth(), today.getDate() + 1);
  if (moment.toDateString() === tomorrow.toDateString()) return "tomorrow ";
  const date = moment.getFullYear() === today.getFullYear() ? thisYear(moment) : otherYear(moment);
  return `${date} `;
}

/** Rewrites every time under `root`, and returns `root`. */
export function localise(root) {
  const today = new Date();
  for (const time of $$("time[datetime]", root)) {
    const moment = new Date(time.dateTime);
    time.textContent = "day" in time.dataset ? weekday(moment) : day(moment, today) + clock(moment);
    time.title = whole(moment);
  }
  return root;
}
