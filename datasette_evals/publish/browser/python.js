// Fetches Pyodide and the site's packages, and starts them from a snapshot if there is one: the
// site's own, or one that an earlier visit kept.

import { download, unpack } from "./downloads.js";
import { keepSnapshot, keptSnapshot } from "./snapshots.js";
import { startFromSnapshot, startFromSource } from "./start_pyodide.js";

// Pyodide cannot check its own files, so it gets copies that the browser has checked or unpacked.
async function loadRuntime(root, { url, integrity, files }) {
  const indexURL = url ?? `${root}-/site/pyodide/`;
  const get = async (name) => {
    const address = files ? root + files[name] : url + name;
    const response = files ? unpack(address) : download(address, { integrity: integrity[name] });
    const content = response.then((found) => found.arrayBuffer());
    return content.catch(() => {
      throw new Error(`A file of the Python runtime is blocked, missing or altered: ${address}`);
    });
  };
  const names = Object.keys(integrity);
  const contents = await Promise.all(names.map(get));
  const contentOf = (file) => contents[names.indexOf(String(file).replace(indexURL, ""))];
  const importCopy = (name) =>
    import(URL.createObjectURL(new Blob([contentOf(name)], { type: "text/javascript" })));
  self.fetch = async (file) =>
    new Response(contentOf(file), { headers: { "content-type": "application/wasm" } });
  const modules = await Promise.all(["pyodide.mjs", "pyodide.asm.mjs"].map(importCopy));
  return { loadPyodide: modules[0].loadPyodide, createModule: modules[1].default, indexURL };
}

// Call `keep` once nobody is waiting. The site's own snapshot is kept too, to spare unpacking it.
export async function startPython(root, site) {
  const bytesAt = async (address) => (await unpack(root + address)).arrayBuffer();
  const key = JSON.stringify([site.packages, site.runtime.integrity, site.snapshot]);
  const kept = keptSnapshot(key);
  const [runtime, archive, found] = await Promise.all([
    loadRuntime(root, site.runtime),
    bytesAt(site.packages),
    kept.then((bytes) => bytes ?? (site.snapshot && bytesAt(site.snapshot).catch(console.warn))),
  ]);
  const restored = found && (await startFromSnapshot(runtime, archive, found).catch(console.warn));
  if (restored) return { pyodide: restored, keep: keeper(key, (await kept) ? undefined : found) };
  const { pyodide, snapshot } = await startFromSource(runtime, archive, true);
  return { pyodide, keep: keeper(key, snapshot) };
}

// Stores the snapshot at the first call, and then lets go of its memory.
function keeper(key, snapshot) {
  return () => {
    if (snapshot) keepSnapshot(key, snapshot);
    snapshot = undefined;
  };
}
