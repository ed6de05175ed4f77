// The page on which somebody adds a device and chooses what reaches them.

import { $, $$ } from "../shared/dom.js";
import { fetchJson } from "../shared/net.js";

const button = $("#subscribe");
const key = Uint8Array.from(atob(button.dataset.key.replaceAll("-", "+").replaceAll("_", "/")), (each) => each.charCodeAt(0));
const able = "serviceWorker" in navigator && "PushManager" in window;
const worker = able && navigator.serviceWorker.register("/service-worker.js").then(() => navigator.serviceWorker.ready);

function refuse(message) {
  $("#refused").textContent = message;
  $("#refused").hidden = false;
}

function deviceName() {
  const first = (names) => names.find((name) => navigator.userAgent.includes(name));
  const browser = first(["Firefox", "Edg", "Chrome", "Safari"])?.replace("Edg", "Edge") ?? "A browser";
  const system = first(["iPhone", "iPad", "Android", "Windows", "Mac", "Linux"]);
  return system ? `${browser} on ${system}` : browser;
}

async function subscribe() {
  // Safari asks only while the tap is fresh, so nothing slow may come first.
  if ((await Notification.requestPermission()) !== "granted") {
    return refuse("This browser blocks notifications from this site. Allow them in its settings, then try again.");
  }
  const { pushManager } = await worker;
  // An old subscription may be for another key, or one that the push service has ended.
  await (await pushManager.getSubscription())?.unsubscribe();
  const { endpoint, keys } = (await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: key })).toJSON();
  const answer = await fetchJson("/account/devices", { endpoint, ...keys, label: deviceName() });
  if (answer.ok) location.reload();
  else refuse(answer.message);
}

/** A second try beside the first would end the subscription that the first had just made. */
async function subscribeOnce() {
  if (button.ariaDisabled) return;
  button.ariaDisabled = "true";
  await subscribe().catch((error) => refuse(`The browser could not subscribe: ${error.message}`));
  button.ariaDisabled = null;
}

button.addEventListener("click", () => {
  if (!isSecureContext) refuse("Browsers allow notifications only from a site with HTTPS.");
  else if (!able) refuse("This browser cannot get notifications here. On an iPhone or iPad, open this site from the Home Screen.");
  else subscribeOnce();
});

// A browser can lose its subscription without the server hearing of it.
if (able) {
  worker.then(({ pushManager }) => pushManager.getSubscription()).then((found) => {
    if (!found) button.hidden = false;
  }, () => {});
}

addEventListener("beforeinstallprompt", (offer) => {
  $("#install").hidden = false;
  $("#install").onclick = () => offer.prompt().then(() => ($("#install").hidden = true));
});

const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
for (const select of $$("[name=digest_hour]")) {
  const { value } = select;
  const local = (option) => new Date(new Date().setUTCHours(option.value, 0));
  for (const option of select.options) option.text = clock.format(local(option));
  select.append(...[...select.options].sort((a, b) => local(a).getHours() - local(b).getHours()));
  select.value = value;
}
