// Keeps one started Python in the browser's storage, so that a later visit skips the start.
// A browser may refuse or drop it at any time, which costs nothing but that start.

const STORE = "snapshots";

function finished(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = request.oncomplete = () => resolve(request.result);
    request.onerror = request.onabort = () => reject(request.error);
  });
}

async function inStore(mode, use) {
  const opening = indexedDB.open("datasette-evals", 1);
  opening.onupgradeneeded = () => opening.result.createObjectStore(STORE);
  const database = await finished(opening);
  try {
    const transaction = database.transaction(STORE, mode);
    const request = use(transaction.objectStore(STORE));
    await finished(transaction);
    return request.result;
  } finally {
    database.close();
  }
}

async function eachConverted(files, convert) {
  const converted = Object.entries(files).map(async ([name, file]) => [name, await convert(file)]);
  return Object.fromEntries(await Promise.all(converted));
}

export function keptFiles(key) {
  return inStore("readonly", (store) => store.get(key))
    .then((blobs) => blobs && eachConverted(blobs, (blob) => blob.arrayBuffer()))
    .catch(console.warn);
}

// A browser reads a blob with fewer copies than other values.
export async function keepFiles(key, files) {
  const blobs = await eachConverted(files, (bytes) => new Blob([bytes]));
  await inStore("readwrite", (store) => {
    store.clear();
    return store.put(blobs, key);
  }).catch(console.warn);
}
