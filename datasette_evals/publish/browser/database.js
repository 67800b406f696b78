// Shows SQLite the database as one file, and fetches each part of it when it is first read.
// A part is named by its content, so the parts that one build lists are always of one database.

const IO_ERROR = 29;
const IN_A_ROW = 4; // After this many neighbouring parts, a query is probably reading a whole table.
const MOST_AHEAD = 48;

export class Database {
  // Why a part could not be read. Python may hide that error, so no answer is valid once it is set.
  failure;
  waitedMs = 0;
  #module;
  #layout;
  #listener;
  #partOfPage = new Map();
  #loaded = new Map();
  #announced = new Set();
  #downloadedBytes = 0;

  // `firstParts` are unpacked already. Any of them may be missing.
  // The listener's `onAhead` gets the parts that will be read soon, and `onBytes` the total so far.
  constructor(pyodide, path, layout, firstParts, listener) {
    firstParts.forEach((part, index) => part && this.#loaded.set(index, new Uint8Array(part)));
    [this.#module, this.#layout, this.#listener] = [pyodide._module, layout, listener];
    layout.pages.forEach((numbers, index) => numbers.forEach((n) => this.#partOfPage.set(n, index)));
    const { FS } = pyodide;
    FS.writeFile(path, "");
    const { node } = FS.lookupPath(path);
    node.usedBytes = layout.size;
    node.stream_ops = {
      llseek: node.stream_ops.llseek,
      read: (_stream, _memory, address, length, position) => {
        try {
          if (!this.failure) return this.#read(address, length, position);
        } catch (error) {
          this.failure = error;
        }
        throw new FS.ErrnoError(IO_ERROR);
      },
    };
  }

  #read(address, length, position) {
    const { size, pageSize } = this.#layout;
    const wanted = Math.max(0, Math.min(length, size - position));
    for (let done = 0; done < wanted; ) {
      const start = (position + done) % pageSize;
      const page = this.#page((position + done - start) / pageSize + 1);
      const piece = page.subarray(start, start + wanted - done);
      this.#module.HEAPU8.set(piece, address + done); // Unpacking may have replaced HEAPU8.
      done += piece.length;
    }
    return wanted;
  }

  #page(number) {
    const { pageSize, pages } = this.#layout;
    const index = this.#partOfPage.get(number);
    if (index === undefined) return new Uint8Array(pageSize);
    if (!this.#loaded.has(index)) this.#load(index);
    const start = pages[index].indexOf(number) * pageSize;
    return this.#loaded.get(index).subarray(start, start + pageSize);
  }

  #load(index) {
    const started = performance.now();
    const { pageSize, pages, urls } = this.#layout;
    this.#announceAhead(index);
    const packed = downloadNow(urls[index]);
    const part = inflate(this.#module, packed, pages[index].length * pageSize);
    if (!part) throw new Error(`A part of the results is damaged: ${urls[index]}`);
    this.#loaded.set(index, part);
    this.#listener.onBytes((this.#downloadedBytes += packed.length));
    this.waitedMs += performance.now() - started;
  }

  // The longer a query has read straight on, forwards or backwards, the further ahead it is fed.
  #announceAhead(index) {
    for (const step of [1, -1]) {
      let behind = 0;
      while (behind < MOST_AHEAD && this.#loaded.has(index - step * (behind + 1))) behind += 1;
      if (behind < IN_A_ROW) continue;
      const ahead = Array.from({ length: behind }, (_, n) => index + step * (n + 1)).filter(
        (next) => next in this.#layout.urls && !this.#loaded.has(next) && !this.#announced.has(next),
      );
      ahead.forEach((next) => this.#announced.add(next));
      this.#listener.onAhead(ahead.map((next) => this.#layout.urls[next]));
    }
  }
}

// SQLite cannot wait for a promise, and a worker is allowed to block.
function downloadNow(url) {
  const request = new XMLHttpRequest();
  request.open("GET", url, false);
  request.responseType = "arraybuffer";
  try {
    request.send();
  } catch {
    throw new Error(`A part of the results could not be downloaded: ${url}`);
  }
  if (request.status !== 200)
    throw new Error(`A part of the results gave status ${request.status}: ${url}`);
  return new Uint8Array(request.response);
}

// The browser unpacks gzip only through promises, so this calls the zlib inside Pyodide.
// It gives nothing unless the part has its size and its checksum.
function inflate(module, packed, size) {
  const [STREAM_SIZE, GZIP, FINISH, STREAM_END] = [56, 31, 4, 1];
  const stream = module._malloc(STREAM_SIZE + packed.length + size) >>> 0;
  if (!stream) throw new Error("The browser has no memory left for the results.");
  const [input, output] = [stream + STREAM_SIZE, stream + STREAM_SIZE + packed.length];
  const fields = () => new Uint32Array(module.HEAPU8.buffer, stream, STREAM_SIZE / 4);
  // A z_stream starts with next_in, avail_in, total_in, next_out, avail_out and total_out.
  fields().fill(0).set([input, packed.length, 0, output, size]);
  module.HEAPU8.set(packed, input);
  module._inflateInit2_(stream, GZIP, module._zlibVersion(), STREAM_SIZE);
  const isWhole = module._inflate(stream, FINISH) === STREAM_END && fields()[5] === size;
  const part = isWhole ? module.HEAPU8.slice(output, output + size) : undefined;
  module._inflateEnd(stream);
  module._free(stream);
  return part;
}
