import { startComposer } from "./composer.js";
import { $ } from "./dom.js";

startComposer({ catchUp: () => {}, posted: ({ url }) => location.assign(url) });

const box = $("#draft");
box?.focus();
box?.setSelectionRange(box.value.length, box.value.length);
