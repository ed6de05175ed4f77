import { startComposer } from "./composer.js";
import { $ } from "../../shared/dom.js";

startComposer({ catchUp: () => {}, posted: ({ url }) => location.assign(url) });

// No stream wakes this page, so the names that it offers are asked after. One that answered a form has no address to ask.
if (!$("#composer[data-resubmitted]")) import("../frame.js");

const box = $("#draft");
box?.focus();
box?.setSelectionRange(box.value.length, box.value.length);
