// Starts Pyodide with the site's packages, in a browser or in Node.js.
// Options that start with _ are not yet public in Pyodide, whose version is fixed.

// The zip is not compressed, so each file is a stretch of it. Python would take far longer.
function unzip(FS, folder, archive, count = Infinity) {
  const view = new DataView(archive);
  const decoder = new TextDecoder();
  const folders = new Set();
  for (let at = 0; view.getUint32(at, true) === 0x04034b50 && count--; ) {
    const [size, nameSize] = [view.getUint32(at + 18, true), view.getUint16(at + 26, true)];
    const path = `${folder}/${decoder.decode(new Uint8Array(archive, at + 30, nameSize))}`;
    const start = at + 30 + nameSize + view.getUint16(at + 28, true);
    const parent = path.slice(0, path.lastIndexOf("/"));
    if (!folders.has(parent)) FS.mkdirTree(parent);
    folders.add(parent);
    FS.writeFile(path, new Uint8Array(archive, start, size), { canOwn: true });
    at = start + size;
  }
}

async function start({ loadPyodide, createModule, indexURL }, archive, options) {
  const pyodide = await loadPyodide({
    indexURL,
    stderr: console.warn,
    // Only the first file, sitecustomize.py: Pyodide makes no snapshot if it starts with packages.
    fsInit: (FS, { sitePackages }) => unzip(FS, sitePackages, archive, 1),
    async createPyodideModule(settings) {
      const module = await createModule(settings);
      // Pyodide asks for room for a snapshot in this setting, which its build ignores.
      if (settings.INITIAL_MEMORY > module.HEAP8.length) module.growMemory(settings.INITIAL_MEMORY);
      return module;
    },
    ...options,
  });
  unzip(pyodide.FS, pyodide._api.sitePackages, archive);
  return pyodide;
}

// A snapshot is a copy of Python's memory. It is made before Python has seen any results.
export async function startFromSource(runtime, archive, isVisitorWaiting) {
  const pyodide = await start(runtime, archive, { _makeSnapshot: true });
  pyodide.runPython(`
    import importlib
    importlib.invalidate_caches()
    from datasette_evals.publish.browser.warm_up import warm_up
    warm_up(is_visitor_waiting=bool(${Number(isVisitorWaiting)}))
  `);
  const whole = pyodide.makeMemorySnapshot();
  const neverUsed = pyodide._module.HEAP8.length - pyodide._module._sbrk(0);
  return { pyodide, snapshot: whole.subarray(0, whole.length - neverUsed) };
}

export function startFromSnapshot(runtime, archive, snapshot) {
  return start(runtime, archive, { _loadSnapshot: snapshot });
}
