import { startComposer } from "./composer.js";

startComposer({ catchUp: () => {}, posted: ({ url }) => location.assign(url) });
