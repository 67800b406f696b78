// Moves between the site's pages without unloading the document, so that Datasette stays running.
// It draws nothing: a page is either ready-made or comes from Datasette, through engine.js.

const fetchFile = window.fetch.bind(window);
const scrollPositions = new Map();
let root, notice, manifest, engine;
let shown; // The address of the page on the screen, or null.
let shownIn; // The history entry that it is shown in.
let pageNumber = 0;
let latestNavigation = 0;

// `drawnFile` names the ready-made page that came inside index.html, if one did.
export async function start(siteRoot, firstManifest, drawnFile, siteNotice) {
  [root, notice] = [siteRoot, siteNotice];
  shown = drawnFile ? addressOf(location) : null;
  shownIn = entryKey();
  window.fetch = fetchForPage;
  notice.onCancel = cancel;
  // Browsers without this API load each page afresh, which is slower and just as right.
  window.navigation?.addEventListener("navigate", onNavigate);
  listenToWindow();
  if (drawnFile) {
    // The index.html may have come from a cache, and be older than the site.
    manifest = await readManifest(firstManifest).catch(() => undefined);
    if (!manifest || latestNavigation || manifest.ready[shown]?.[""] === drawnFile) return;
    // Only once, since the host's own cache may be the stale one.
    if (performance.getEntriesByType("navigation")[0].type !== "reload") return location.reload();
  }
  navigate(new URL(location), "replace", drawnFile ? undefined : firstManifest);
}

function addressOf(url) {
  return url.href.split("#")[0].slice(root.length);
}

function entryKey() {
  return window.navigation?.currentEntry.key;
}

function isPage(url) {
  return url.href.startsWith(root) && !/^-\/(site|static|static-plugins)\//.test(addressOf(url));
}

function listenToWindow() {
  addEventListener("popstate", onPopState, { capture: true });
  addEventListener("submit", onSubmit);
  addEventListener("formdata", onFormData);
  addEventListener("input", onInput);
}

function actionOf(form) {
  return new URL(form.getAttribute("action") ?? "", location);
}

// A form's fields replace the query string of its action, which may hold the page's real path.
function onFormData({ target, formData }) {
  const path = actionOf(target).searchParams.get("_path");
  if (path) formData.set("_path", path);
}

// A search always needs Datasette, so that starts while the visitor is still typing.
async function onInput({ target }) {
  if (target.type !== "search" || !manifest) return;
  (await import("./engine.js")).prepare(root, manifest);
}

// Ahead of `onNavigate`: Chromium goes on reporting a form's navigation after that has cancelled it.
function onSubmit(event) {
  const form = event.target;
  const url = actionOf(form);
  if (event.defaultPrevented || /post/i.test(form.getAttribute("method")) || !isPage(url)) return;
  event.preventDefault();
  url.search = new URLSearchParams(new FormData(form, event.submitter));
  navigate(url, "push");
}

function onNavigate(event) {
  const url = new URL(event.destination.url);
  const isLoad = !event.destination.sameDocument && /push|replace/.test(event.navigationType);
  if (shownIn === entryKey()) scrollPositions.set(shownIn, [scrollX, scrollY]);
  if (isLoad && isPage(url) && event.cancelable && !event.formData) {
    event.preventDefault();
    // Cancelling a navigation also cancels any request that starts during its event.
    setTimeout(() => navigate(url, event.navigationType));
  } else if (event.hashChange) {
    setTimeout(() => (shownIn = entryKey()));
  }
}

function onPopState(event) {
  if (addressOf(location) === shown) return;
  // The address has already changed. The old page is not its answer, and must not react to it.
  event.stopImmediatePropagation();
  document.body?.remove();
  shown = shownIn = null;
  pageNumber += 1;
  navigate(new URL(location), "traverse");
}

async function navigate(url, kind, manifestResponse = undefined) {
  const thisNavigation = ++latestNavigation;
  const isWanted = () => thisNavigation === latestNavigation;
  notice.busy("Loading…");
  try {
    await refreshManifest(manifestResponse);
    const answer = (await readyMade(url)) ?? (await ask("navigate", url, isWanted));
    if (!isWanted()) return;
    if (answer.saveAs) return save(answer, url);
    const target = root + answer.address + (answer.address.includes("#") ? "" : url.hash);
    history[kind === "push" ? "pushState" : "replaceState"](null, "", target);
    const scrollPosition = kind === "traverse" && scrollPositions.get(entryKey());
    draw(new TextDecoder().decode(answer.body), scrollPosition);
  } catch (error) {
    if (isWanted()) reportFailure(error, url);
  }
}

// The page that was on the screen stays, with whatever was typed into it.
function cancel() {
  latestNavigation += 1;
  engine?.cancel();
  if (shown === null) notice.end("cancelled", "Cancelled", "", new URL(location));
  else notice.hide();
}

function reportFailure(error, url) {
  const advice = "The overview, the runs and the links in recent comments work without it.";
  const causes = "The connection may be down, or the site may have just been published again.";
  if (error.inDatabase)
    notice.end("failed", "The results could not be read", `${error.message}\n${causes}`, url);
  else if (error.inEngine)
    notice.end("failed", "Datasette could not run", `${error.message}\n${advice}`, url);
  else notice.end("failed", "This page could not be loaded", error.message, url);
}

async function unpacked(pendingResponse) {
  const response = await pendingResponse;
  if (!response.ok) throw new Error(`${response.url} gave status ${response.status}.`);
  return new Response(response.body.pipeThrough(new DecompressionStream("gzip")));
}

async function readManifest(pendingResponse) {
  return (await unpacked(pendingResponse)).json();
}

// On every navigation, so that an open tab follows a republish. Offline, the last one serves.
async function refreshManifest(
  pendingResponse = fetchFile(`${root}-/site/manifest.bin`, { cache: "no-cache" }),
) {
  try {
    manifest = await readManifest(pendingResponse);
  } catch (error) {
    if (!manifest) throw error;
  }
}

// Neither the order of parameters nor blank ones change a ready-made page.
function normalQuery(query) {
  const parameters = new URLSearchParams([...new URLSearchParams(query)].filter(([, value]) => value));
  parameters.sort();
  return parameters.toString();
}

async function readyMade(url) {
  const address = addressOf(url);
  const wanted = normalQuery(url.search);
  const pages = Object.entries(manifest.ready[address.split("?")[0]] ?? {});
  const [, file] = pages.find(([query]) => normalQuery(query) === wanted) ?? [];
  return file && { address, body: await (await unpacked(fetchFile(root + file))).arrayBuffer() };
}

async function ask(method, url, ownsNotice) {
  engine = await import("./engine.js");
  const onProgress = (...progress) => ownsNotice() && notice.busy(...progress);
  return engine.ask(root, manifest, method, addressOf(url), onProgress);
}

// Parses the page as a load would, so that its scripts run and get their usual events.
async function draw(page, scrollPosition) {
  const thisPage = ++pageNumber;
  [shown, shownIn] = [addressOf(location), entryKey()];
  document.open(); // Also removes the window's listeners.
  listenToWindow();
  const loaded = new Promise((resolve) => addEventListener("load", resolve));
  document.write(page);
  document.close();
  scrollTo(0, 0);
  await whenStyled();
  await loaded;
  if (thisPage !== pageNumber) return;
  if (scrollPosition) scrollTo(...scrollPosition);
  else if (location.hash) document.getElementById(location.hash.slice(1))?.scrollIntoView();
}

// Unlike a load, a written page is painted before its style sheets have come.
async function whenStyled() {
  const { style } = document.documentElement;
  const awaited = [...document.querySelectorAll("link[rel=stylesheet]")].filter(
    (link) => !link.sheet,
  );
  style.opacity = 0;
  await Promise.all(
    awaited.map((link) => new Promise((end) => (link.onload = link.onerror = end))),
  );
  style.opacity = "";
}

function save({ body, mediaType, saveAs }, url) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([body], { type: mediaType }));
  link.download = saveAs;
  link.click();
  URL.revokeObjectURL(link.href);
  if (shown === null) notice.end("saved", `${saveAs} is in your downloads`, "", url);
  else notice.hide();
}

// Charts fetch their data from Datasette's JSON.
async function fetchForPage(resource, options) {
  const url = new URL(resource.url ?? resource, location);
  const askedBy = pageNumber;
  const response = await (isPage(url) ? fetchFromDatasette(url) : fetchFile(resource, options));
  // The script of a page that has been left must not go on to change the next one.
  return response && askedBy === pageNumber ? response : new Promise(() => {});
}

async function fetchFromDatasette(url) {
  const askedDuring = latestNavigation;
  const ownsNotice = () => askedDuring === latestNavigation;
  try {
    if (!manifest) await refreshManifest();
    const { body, status, mediaType } = await ask("fetch", url, ownsNotice);
    if (ownsNotice()) notice.hide();
    return new Response(body, { status, headers: { "content-type": mediaType } });
  } catch (error) {
    if (ownsNotice()) reportFailure(error, new URL(location));
  }
}
