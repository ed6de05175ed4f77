// The import pages: uploads the files, follows the server's progress, and ticks private channels' threads.

import { $, $$ } from "../common/dom.js";
import { fetchPage, parseHtml, errorMessage } from "../common/net.js";

/** Sends the files itself, because a form shows nothing of a long upload. */
function upload(form) {
  const bar = $("progress", form);
  const error = $("p.error", form);
  const button = $("button", form);
  const folder = form.elements.folder;
  if (folder.files.length + form.elements.files.files.length > folder.dataset.maxFiles) {
    error.textContent = `That is more than ${folder.dataset.maxFiles} files. Send them in a ZIP file.`;
    error.hidden = false;
    return;
  }
  function showUploading(uploading) {
    bar.hidden = !uploading;
    error.hidden = uploading;
    button.disabled = uploading;
  }

  const request = new XMLHttpRequest();
  request.upload.onprogress = (sent) => (bar.value = (100 * sent.loaded) / sent.total);
  request.onloadend = () => {
    if (request.status === 200) return location.assign(request.responseURL);
    const page = parseHtml(request.responseText);
    if (request.status === 413) error.textContent = "That is more than this server takes. Its host can use pbp import.";
    else if (request.status) error.textContent = $("strong.error", page)?.textContent ?? errorMessage(page);
    else error.textContent = "The files did not arrive. Check their size and your connection, then try again.";
    showUploading(false);
  };
  request.open("POST", form.action);
  request.send(new FormData(form));
  showUploading(true);
}

/** Polls the import's progress, and loads the page again when its state changes. */
async function pollProgress(box) {
  const answer = await fetchPage(location.pathname).catch(() => null);
  if (answer?.ok) {
    const now = $("[data-working]", answer.page);
    if (now?.dataset.working !== box.dataset.working) return location.replace(location.pathname);
    $("progress", box).value = $("progress", now).value;
    const shown = $("[role=status]", box);
    const step = $("[role=status]", now).textContent;
    if (shown.textContent !== step) shown.textContent = step;
  }
  setTimeout(pollProgress, 700, box);
}

/** Shows what the server will do: a private channel's threads are private too. */
function tickThreads(channel) {
  for (const id of channel.dataset.threads.split(" ")) {
    const thread = $(`[name=private][value="${id}"]`);
    if (!thread) continue;
    thread.checked = channel.checked;
    thread.disabled = channel.checked;
  }
}

for (const channel of $$("[data-threads]")) {
  if (channel.checked) tickThreads(channel);
  channel.addEventListener("change", () => tickThreads(channel));
}
$("form.upload")?.addEventListener("submit", (event) => {
  event.preventDefault();
  upload(event.target);
});
if ($("[data-working]")) setTimeout(pollProgress, 300, $("[data-working]"));
