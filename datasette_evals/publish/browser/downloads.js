// Fetches a site's files for the worker.

const fetchFile = self.fetch.bind(self);

export async function download(url, options) {
  const response = await fetchFile(url, options);
  if (!response.ok) throw new Error(`${url} gave status ${response.status}.`);
  return response;
}

export async function unpack(url) {
  const { body } = await download(url);
  return new Response(body.pipeThrough(new DecompressionStream("gzip")));
}

export async function unpackBytes(url) {
  return (await unpack(url)).arrayBuffer();
}
