// Runs Datasette on Pyodide, and answers engine.js through viewer.py.

import { Database } from "./database.js";
import { unpack, unpackBytes } from "./downloads.js";
import { startPython } from "./python.js";

const { root, build } = Object.fromEntries(new URLSearchParams(location.search));
const VIEWER = "datasette_evals.publish.viewer";
const FOLDER = "/site";
const REPORT_EVERY_MS = 250; // Drawing the notice takes time from the query.
let database;
let reportedAt = 0;

function report(title, text) {
  if (Date.now() - reportedAt < REPORT_EVERY_MS) return;
  reportedAt = Date.now();
  postMessage({ progress: [title, text] });
}

function openDatabase(pyodide, { name, size, pageSize, parts }, firstParts) {
  pyodide.FS.mkdir(FOLDER);
  const urls = parts.map(([address]) => root + address);
  const layout = { size, pageSize, urls, pages: parts.map(([, numbers]) => numbers) };
  database = new Database(pyodide, `${FOLDER}/${name}`, layout, firstParts, {
    onAhead: (ahead) => postMessage({ ahead }),
    onBytes: (bytes) => report("Reading the results", `${(bytes / 1e6).toFixed(1)} MB so far`),
  });
  // Python's clock stands still during a download, or a slow network would use up the time limits.
  const now = performance.now.bind(performance);
  performance.now = () => now() - database.waitedMs;
}

async function start() {
  report("Starting Datasette in your browser", "Once it runs, the next pages come quickly.");
  const site = await (await unpack(root + build)).json();
  const { parts, commonParts } = site.database;
  const python = startPython(root, site);
  // A part that fails here is fetched again when it is read, which reports the cause.
  const early = ([address]) => unpackBytes(root + address).catch(() => undefined);
  const firstParts = Promise.all(parts.slice(0, commonParts).map(early));
  const { pyodide, keep } = await python;
  openDatabase(pyodide, site.database, await firstParts);
  const viewer = pyodide
    .pyimport(VIEWER)
    .Viewer(
      pyodide.pyimport("json").loads(JSON.stringify(site.description)),
      pyodide.pyimport("pathlib").Path(FOLDER),
    );
  return { viewer, keep };
}

function fail(error) {
  // The last line of a Python traceback names the cause.
  const failure = (database?.failure ?? error).message.trim().split("\n").at(-1);
  postMessage({ failure, inDatabase: Boolean(database?.failure) });
}

// One question at a time: they share one connection to the database.
let turn = start();
turn.catch(fail);

onmessage = ({ data: { id, method, address } }) => {
  turn = turn.then(async (started) => {
    const found = await started.viewer[method](address, root);
    if (database.failure) throw database.failure;
    const content = found.body;
    const body = content.toJs();
    const { status, media_type: mediaType, save_as: saveAs } = found;
    postMessage({ id, answer: { address: found.address, status, mediaType, saveAs, body } }, [
      body.buffer,
    ]);
    content.destroy();
    found.destroy();
    started.keep();
    return started;
  });
  turn.catch(fail);
};
