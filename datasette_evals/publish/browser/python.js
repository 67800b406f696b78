// Starts Pyodide with the site's packages, from a snapshot if there is one: the site's own, or one
// that an earlier visit kept.

import { download, unpackBytes } from "./downloads.js";
import { startFromSnapshot, startFromSource } from "./start_pyodide.js";
import { keepFiles, keptFiles } from "./storage.js";

// By name: the files of the runtime, `packages`, and `snapshot` if the site has one.
async function downloadFiles(root, { runtime: { url, integrity, files }, packages, snapshot }) {
  const ofRuntime = (name) => {
    const address = files ? root + files[name] : url + name;
    const checked = async () => (await download(address, { integrity: integrity[name] })).arrayBuffer();
    return (files ? unpackBytes(address) : checked()).catch(() => {
      throw new Error(`A file of the Python runtime is blocked, missing or altered: ${address}`);
    });
  };
  const found = {};
  await Promise.all([
    ...Object.keys(integrity).map(async (name) => (found[name] = await ofRuntime(name))),
    unpackBytes(root + packages).then((bytes) => (found.packages = bytes)),
    snapshot && unpackBytes(root + snapshot).then((bytes) => (found.snapshot = bytes), console.warn),
  ]);
  return found;
}

// Pyodide cannot check its own files, so it gets copies that the browser has checked or unpacked.
async function loadRuntime(indexURL, files) {
  const importCopy = (name) =>
    import(URL.createObjectURL(new Blob([files[name]], { type: "text/javascript" })));
  self.fetch = async (url) =>
    new Response(files[String(url).replace(indexURL, "")], {
      headers: { "content-type": "application/wasm" },
    });
  const modules = await Promise.all(["pyodide.mjs", "pyodide.asm.mjs"].map(importCopy));
  return { loadPyodide: modules[0].loadPyodide, createModule: modules[1].default, indexURL };
}

// Call `keep` once nobody is waiting. It stores all that the next start needs, unpacked.
export async function startPython(root, site) {
  const key = JSON.stringify([site.packages, site.runtime.integrity, site.snapshot]);
  const kept = await keptFiles(key);
  const { snapshot: found, ...files } = kept ?? (await downloadFiles(root, site));
  const runtime = await loadRuntime(site.runtime.url ?? `${root}-/site/pyodide/`, files);
  const restored =
    found && (await startFromSnapshot(runtime, files.packages, found).catch(console.warn));
  if (restored) return { pyodide: restored, keep: keeper(key, !kept && { ...files, snapshot: found }) };
  const { pyodide, snapshot } = await startFromSource(runtime, files.packages, true);
  return { pyodide, keep: keeper(key, { ...files, snapshot }) };
}

// Stores the files at the first call, and then lets go of their memory.
function keeper(key, files) {
  return () => {
    if (files) keepFiles(key, files);
    files = undefined;
  };
}
