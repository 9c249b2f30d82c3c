// The page of `serve` and `view`. The parameter `view` of the URL's fragment names what is shown;
// each view then follows its own parameters.

import { fill, html } from "../../report/web/dom.js";
import { emptyState } from "../../report/web/parts.js";
import { installShell } from "../../report/web/shell.js";
import { watchParameters } from "../../report/web/state.js";
import { statusView } from "../../report/web/store_view.js";
import { viewer } from "../../report/web/viewer.js";
import { ask, fetchOk } from "./api.js";
import { link } from "./links.js";
import { loader } from "./loader.js";
import { loadKinds } from "./pickers.js";
import {
  comparePage,
  functionPage,
  leaksPage,
  profilePage,
  sideFunctionPage,
} from "./report_pages.js";
import { servicesPage } from "./services_page.js";
import { snapshotsPage } from "./snapshots_page.js";
import { timelinePage } from "./timeline_page.js";

/** @typedef {import("../../report/web/dom.js").Child} Child */
/** @typedef {import("./api.js").Info} Info */

/**
 * What there is to choose from: a service's releases and kinds, or else the sides of `view`.
 * @typedef {{releases: Release[], kinds: string[], sides: string[]}} Scope
 */

/** @typedef {{title: string, tab?: string, show: (scope: Scope) => Child[]}} ScopedView */

/** @type {Map<string, ScopedView>} */
const SCOPED_VIEWS = new Map([
  ["timeline", { title: "Timeline", show: timelinePage }],
  ["compare", { title: "Compare", show: comparePage }],
  ["profile", { title: "Profile", show: profilePage }],
  ["leaks", { title: "Leaks", show: leaksPage }],
  ["snapshots", { title: "Snapshots", show: snapshotsPage }],
  ["function", { title: "Function", tab: "compare", show: functionPage }],
  ["side-function", { title: "Function", tab: "profile", show: sideFunctionPage }],
]);

/**
 * @param {string} title
 * @param {string} href
 * @param {boolean} isCurrent
 */
function tab(title, href, isCurrent) {
  return html("a", { href, "aria-current": isCurrent && "page" }, title);
}

/**
 * The links keep the kind and metric, so they follow the URL.
 * @param {string[]} names
 * @param {string} current
 */
function scopedTabs(names, current) {
  const element = html("nav", { class: "tabs", "aria-label": "Views" });
  const chosen = SCOPED_VIEWS.get(current)?.tab ?? current;
  watchParameters(element, ["kind", "metric"], () =>
    fill(
      element,
      names.map((name) => tab(SCOPED_VIEWS.get(name)?.title ?? name, link(name), name === chosen)),
    ),
  );
  return element;
}

/**
 * @param {string} name
 * @param {ScopedView} view
 * @param {string} service
 */
function servicePage(name, view, service) {
  const tabs = scopedTabs(["timeline", "compare", "profile", "leaks", "snapshots"], name);
  const body = loader([], async (_, signal) => {
    const [{ releases }, kinds] = await Promise.all([
      ask("releases", { service }, signal),
      loadKinds(service, signal),
    ]);
    if (releases.length) return view.show({ releases, kinds, sides: [] });
    return emptyState(
      `Nothing is stored for ${service}`,
      html("a", { href: "#" }, "See all services"),
    );
  });
  return [html("div", { class: "service-bar" }, html("strong", {}, service), tabs), body];
}

function openPage() {
  const loadDemo = async () => (await fetchOk("demo.json")).json();
  const offline = html(
    "a",
    { href: "viewer.html", download: "pprof-diff-viewer.html" },
    "Download this viewer as one file",
  );
  return [viewer(loadDemo, offline)];
}

/**
 * @param {Info} info
 * @param {URLSearchParams} state
 */
function viewName({ mode, sides }, state) {
  const first = sides.length > 1 ? "compare" : "profile";
  return (
    state.get("view") ?? (mode === "view" ? first : state.has("service") ? "timeline" : "services")
  );
}

/**
 * @param {Info} info
 * @param {URLSearchParams} state
 * @returns {[title: string, content: Child[]]}
 */
function route(info, state) {
  const name = viewName(info, state);
  const [view, service] = [SCOPED_VIEWS.get(name), state.get("service")];
  if (name === "open") return ["Open", openPage()];
  if (view && info.mode === "view")
    return [view.title, view.show({ releases: [], kinds: [], sides: info.sides })];
  if (view && service) return [`${view.title} · ${service}`, servicePage(name, view, service)];
  if (name === "services") return ["Services", servicesPage()];
  if (name === "targets") {
    return [
      "Targets",
      [loader([], async (_, signal) => statusView(await ask("status", {}, signal)))],
    ];
  }
  return [
    "Not found",
    [emptyState("There is no such view", html("a", { href: "#" }, "Go to the start"))],
  ];
}

/**
 * @param {Info} info
 * @param {URLSearchParams} state
 */
function mainTabs(info, state) {
  const name = viewName(info, state);
  const open = tab("Open", "#view=open", name === "open");
  if (info.mode === "store") {
    const isService = name !== "targets" && name !== "open";
    return [
      tab("Services", "#", isService),
      tab("Targets", "#view=targets", name === "targets"),
      open,
    ];
  }
  const current = SCOPED_VIEWS.get(name)?.tab ?? name;
  return [
    info.sides.length > 1 && tab("Compare", "#view=compare", current === "compare"),
    tab("Profile", "#view=profile", current === "profile"),
    open,
  ];
}

const navigation = html("nav", { class: "tabs", "aria-label": "Main" });
const main = installShell(navigation);
const application = loader([], async (_, signal) => {
  const info = await ask("info", {}, signal);
  const page = html("div", { class: "stack" });
  watchParameters(page, ["view", "service", "function"], (state) => {
    const [title, content] = route(info, state);
    document.title = `${title} · pprof-diff`;
    fill(navigation, mainTabs(info, state));
    fill(page, content);
    // The link that was followed is gone, so the keyboard starts again from the content.
    if (page.isConnected) main.focus({ preventScroll: true });
    scrollTo(0, 0);
  });
  return page;
});
fill(main, application);
