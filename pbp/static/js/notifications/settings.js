// Subscribes this device to push notifications, and shows the digest's hours in the reader's zone.

import { $, $$ } from "../common/dom.js";
import { fetchJson } from "../common/net.js";

const button = $("#subscribe");
const base64Key = button.dataset.key.replaceAll("-", "+").replaceAll("_", "/");
const key = Uint8Array.from(atob(base64Key), (each) => each.charCodeAt(0));
const canPush = "serviceWorker" in navigator && "PushManager" in window;
const worker = canPush ? registerWorker() : null;

async function registerWorker() {
  await navigator.serviceWorker.register("/service-worker.js");
  return navigator.serviceWorker.ready;
}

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
  const old = await pushManager.getSubscription();
  await old?.unsubscribe();
  const subscription = await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: key });
  const { endpoint, keys } = subscription.toJSON();
  const answer = await fetchJson("/account/devices", { endpoint, ...keys, label: deviceName() });
  if (answer.ok) location.reload();
  else refuse(answer.message);
}

/** Subscribes, unless that is under way: a second try would end the subscription that the first had made. */
async function subscribeOnce() {
  if (button.ariaDisabled) return;
  button.ariaDisabled = "true";
  await subscribe().catch((error) => refuse(`The browser could not subscribe: ${error.message}`));
  button.ariaDisabled = null;
}

button.addEventListener("click", () => {
  if (!isSecureContext) {
    refuse("Browsers allow notifications only from a site with HTTPS.");
  } else if (!canPush) {
    refuse("This browser cannot get notifications here. On an iPhone or iPad, open this site from the Home Screen.");
  } else {
    subscribeOnce();
  }
});

/** Offers the button again if the browser has lost its subscription, which the server is not told of. */
async function offerIfUnsubscribed() {
  const { pushManager } = await worker;
  if (!(await pushManager.getSubscription())) button.hidden = false;
}

if (canPush) offerIfUnsubscribed().catch(() => {});

addEventListener("beforeinstallprompt", (offer) => {
  $("#install").hidden = false;
  $("#install").onclick = () => offer.prompt().then(() => ($("#install").hidden = true));
});

const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
for (const select of $$("[name=digest_hour]")) {
  const { value } = select;
  const local = (option) => new Date(new Date().setUTCHours(option.value, 0));
  for (const option of select.options) option.text = clock.format(local(option));
  const byLocalHour = [...select.options].sort((a, b) => local(a).getHours() - local(b).getHours());
  select.append(...byLocalHour);
  select.value = value;
}
