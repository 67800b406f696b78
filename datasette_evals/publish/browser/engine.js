// Starts the worker that runs Datasette when it is first asked, and keeps it for the next question.

const pending = new Map();
const early = []; // Parts of the database that the worker expects to read soon.
const AT_ONCE = 4; // Browsers open six connections to a host, and the worker needs one.
let fetching = 0;
let worker, workerBuild;
let lastId = 0;

export function prepare(root, manifest) {
  if (manifest.build === workerBuild) return;
  stop("The site was published again in the meantime.");
  begin(root, manifest);
}

export function ask(root, manifest, method, address, onProgress) {
  prepare(root, manifest);
  return new Promise((resolve, reject) => {
    pending.set(++lastId, { resolve, reject, onProgress });
    worker.postMessage({ id: lastId, method, address });
  });
}

// Only ending the worker interrupts a query. One that is still starting would go on to run it.
export function cancel() {
  if (pending.size) stop("Cancelled.");
}

function begin(root, { build, worker: address }) {
  workerBuild = build;
  const script = new URL(`${address}?${new URLSearchParams({ root, build })}`, root);
  worker = new Worker(script, { type: "module" });
  worker.onerror = (event) => stop(event.message ?? `${script.pathname} could not be loaded.`);
  worker.onmessage = ({ data: { id, answer, progress, ahead, failure, inDatabase } }) => {
    if (failure) return stop(failure, inDatabase);
    if (ahead) return fetchEarly(ahead);
    if (progress) return pending.forEach(({ onProgress }) => onProgress(...progress));
    pending.get(id).resolve(answer);
    pending.delete(id);
    early.length = 0;
  };
}

// The worker waits for one part at a time, so the page brings the next ones into the HTTP cache.
function fetchEarly(urls) {
  early.push(...urls);
  while (early.length && fetching < AT_ONCE) {
    fetching += 1;
    const request = new XMLHttpRequest(); // Unlike the page's `fetch`, it outlives a change of page.
    request.open("GET", early.shift());
    request.responseType = "blob";
    request.onloadend = () => {
      fetching -= 1;
      fetchEarly([]);
    };
    request.send();
  }
}

// The next question starts a new worker.
function stop(reason, inDatabase = false) {
  early.length = 0;
  worker?.terminate();
  worker = workerBuild = undefined;
  const error = Object.assign(new Error(reason), { inEngine: true, inDatabase });
  pending.forEach(({ reject }) => reject(error));
  pending.clear();
}
