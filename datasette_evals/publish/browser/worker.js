// Runs Datasette on Pyodide, and answers engine.js through viewer.py.

const { root, build } = Object.fromEntries(new URLSearchParams(location.search));
const FOLDER = "/site";
const TITLE = "Starting Datasette in your browser";
const fetchFile = self.fetch.bind(self);

function report(text, fraction) {
  postMessage({ progress: [TITLE, text, fraction] });
}

async function download(url, options) {
  const response = await fetchFile(url, options);
  if (!response.ok) throw new Error(`${url} gave status ${response.status}.`);
  return response;
}

async function unpack(file, onBytes = () => {}) {
  const counter = new TransformStream({
    transform(chunk, controller) {
      onBytes(chunk.length);
      controller.enqueue(chunk);
    },
  });
  const { body } = await download(root + file);
  return new Response(body.pipeThrough(counter).pipeThrough(new DecompressionStream("gzip")));
}

async function loadDatabase({ size, packedSize, partSize, parts }) {
  const bytes = new Uint8Array(size);
  const megabytes = (count) => (count / 1e6).toFixed(1);
  let loaded = 0;
  const onBytes = (count) => {
    loaded += count;
    const amount = `${megabytes(loaded)} of ${megabytes(packedSize)} MB`;
    report(`Downloading the results: ${amount}`, loaded / packedSize);
  };
  // Three at a time, so that memory holds little more than the database itself.
  const queue = parts.entries();
  const drain = async () => {
    for (const [index, file] of queue) {
      bytes.set(
        new Uint8Array(await (await unpack(file, onBytes)).arrayBuffer()),
        index * partSize,
      );
    }
  };
  await Promise.all([drain(), drain(), drain()]);
  report("Downloading and starting Python…");
  return bytes;
}

// Pyodide cannot check its own files, so it is given copies that the browser has checked.
async function loadRuntime({ url, integrity }) {
  const base = new URL(url, root).href;
  const checked = new Map();
  const check = async ([name, hash]) => {
    const response = await download(base + name, { integrity: hash }).catch(() => {
      throw new Error(
        `A file of the Python runtime is blocked, missing or altered: ${base + name}`,
      );
    });
    checked.set(base + name, await response.blob());
  };
  await Promise.all(Object.entries(integrity).map(check));
  const importChecked = (name) =>
    import(URL.createObjectURL(new Blob([checked.get(base + name)], { type: "text/javascript" })));
  self.fetch = async (file) =>
    new Response(checked.get(String(file)), { headers: { "content-type": "application/wasm" } });
  const { loadPyodide } = await importChecked("pyodide.mjs");
  const { default: createPyodideModule } = await importChecked("pyodide.asm.mjs");
  return loadPyodide({ indexURL: base, createPyodideModule, stderr: console.warn });
}

async function loadPython(runtime, packagesFile) {
  const packages = unpack(packagesFile).then((response) => response.arrayBuffer());
  const [pyodide, archive] = await Promise.all([loadRuntime(runtime), packages]);
  pyodide.unpackArchive(archive, "zip", {
    extractDir: pyodide.pyimport("site").getsitepackages()[0],
  });
  return pyodide;
}

async function startViewer() {
  report("Downloading…");
  const { runtime, packages, database, description } = await (await unpack(build)).json();
  const [pyodide, bytes] = await Promise.all([
    loadPython(runtime, packages),
    loadDatabase(database),
  ]);
  report("Nearly there. Once it runs, the next pages come quickly.");
  pyodide.FS.mkdir(FOLDER);
  pyodide.FS.writeFile(`${FOLDER}/${database.name}`, bytes, { canOwn: true });
  const { Viewer } = pyodide.pyimport("datasette_evals.publish.viewer");
  return Viewer(
    pyodide.pyimport("json").loads(JSON.stringify(description)),
    pyodide.pyimport("pathlib").Path(FOLDER),
  );
}

function fail(error) {
  // The last line of a Python traceback names the cause.
  postMessage({ failure: error.message.trim().split("\n").at(-1) });
}

// One question at a time: they share one connection to the database.
let turn = startViewer();
turn.catch(fail);

onmessage = ({ data: { id, method, address } }) => {
  turn = turn.then(async (viewer) => {
    const found = await viewer[method](address, root);
    const content = found.body;
    const body = content.toJs();
    const { status, media_type: mediaType, save_as: saveAs } = found;
    postMessage({ id, answer: { address: found.address, status, mediaType, saveAs, body } }, [
      body.buffer,
    ]);
    content.destroy();
    found.destroy();
    return viewer;
  });
  turn.catch(fail);
};
