// Moves between the site's pages without unloading the document, so that Datasette stays running.
// It draws nothing: a page is either ready-made or comes from Datasette, through engine.js.

const fetchFile = window.fetch.bind(window);
const scrollPositions = new Map();
let root, notice, manifest;
let shown; // The address of the page on the screen, or null.
let shownIn; // The history entry that it is shown in.
let pagesDrawn = 0;
let latestVisit = 0;

// `drawnBuild` is the build of the page that came with the door, if one did.
export async function start(siteRoot, firstManifest, drawnBuild, siteNotice) {
  [root, notice] = [siteRoot, siteNotice];
  shown = drawnBuild ? addressOf(location) : null;
  shownIn = entryKey();
  window.fetch = fetchForPage;
  // Browsers without this API load each page afresh, which is slower and just as right.
  window.navigation?.addEventListener("navigate", onNavigate);
  addEventListener("popstate", onPopState);
  if (drawnBuild) {
    // The door may have come from a cache, and be older than the site.
    manifest = await readManifest(firstManifest).catch(() => undefined);
    if (!manifest || manifest.build === drawnBuild || latestVisit) return;
  }
  visit(new URL(location), "replace", drawnBuild ? undefined : firstManifest);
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

function onNavigate(event) {
  const url = new URL(event.destination.url);
  const isLoad = !event.destination.sameDocument && /push|replace/.test(event.navigationType);
  if (shownIn === entryKey()) scrollPositions.set(shownIn, [scrollX, scrollY]);
  if (isLoad && isPage(url) && event.cancelable && !event.formData) {
    event.preventDefault();
    // Cancelling a navigation also cancels any request that starts during its event.
    setTimeout(() => visit(url, event.navigationType));
  } else if (event.hashChange) {
    setTimeout(() => (shownIn = entryKey()));
  }
}

function onPopState() {
  if (addressOf(location) === shown) {
    latestVisit += 1;
    notice.hide();
    return;
  }
  // The address has already changed, and the old page is not its answer.
  shown = shownIn = null;
  document.body?.remove();
  visit(new URL(location), "traverse");
}

async function visit(url, kind, manifestResponse = undefined) {
  const thisVisit = ++latestVisit;
  const isWanted = () => thisVisit === latestVisit;
  notice.busy("Loading…");
  try {
    await refreshManifest(manifestResponse);
    const onProgress = (...progress) => isWanted() && notice.busy(...progress);
    const answer = (await readyMade(url)) ?? (await ask("visit", url, onProgress));
    if (!isWanted()) return;
    if (answer.saveAs) return save(answer, url);
    const target = root + answer.address + (answer.address.includes("#") ? "" : url.hash);
    history[kind === "push" ? "pushState" : "replaceState"](null, "", target);
    draw(new TextDecoder().decode(answer.body), scrollPositions.get(kind === "traverse" && entryKey()));
  } catch (error) {
    const advice = "The overview, the runs and the links in recent comments work without Datasette.";
    const text = error.inEngine ? `${error.message}\n${advice}` : error.message;
    if (isWanted()) notice.end("failed", "This page could not be loaded", text, url);
  }
}

async function unpacked(pendingResponse) {
  const response = await pendingResponse;
  if (!response.ok) throw new Error(`${response.url} gave status ${response.status}.`);
  return new Response(response.body.pipeThrough(new DecompressionStream("gzip")));
}

async function readManifest(pendingResponse) {
  return (await unpacked(pendingResponse)).json();
}

// On every visit, so that an open tab follows a republish. Offline, the last one serves.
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
  const given = new URLSearchParams([...new URLSearchParams(query)].filter(([, value]) => value));
  given.sort();
  return given.toString();
}

async function readyMade(url) {
  if (url.hash.startsWith("#g.")) return null; // Asks for a chart.
  const address = addressOf(url);
  const wanted = normalQuery(url.search);
  const pages = Object.entries(manifest.ready[address.split("?")[0]] ?? {});
  const [, file] = pages.find(([query]) => normalQuery(query) === wanted) ?? [];
  return file && { address, body: await (await unpacked(fetchFile(root + file))).arrayBuffer() };
}

async function ask(method, url, onProgress) {
  const engine = await import("./engine.js");
  return engine.ask(root, manifest.build, method, addressOf(url), onProgress);
}

// Parses the page as a load would, so that its scripts run and get their usual events.
function draw(page, scrollPosition) {
  pagesDrawn += 1;
  [shown, shownIn] = [addressOf(location), entryKey()];
  document.open(); // Also removes the window's listeners.
  addEventListener("popstate", onPopState);
  addEventListener("load", () => {
    if (scrollPosition) scrollTo(...scrollPosition);
    else if (location.hash) document.getElementById(location.hash.slice(1))?.scrollIntoView();
  });
  document.write(page);
  document.close();
  scrollTo(0, 0);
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
  if (!isPage(url)) return fetchFile(resource, options);
  const askedBy = pagesDrawn;
  if (!manifest) await refreshManifest();
  const { body, status, mediaType } = await ask("fetch", url, () => {});
  // The script of a page that has been left must not go on to change the next one.
  if (askedBy !== pagesDrawn) return new Promise(() => {});
  return new Response(body, { status, headers: { "content-type": mediaType } });
}
