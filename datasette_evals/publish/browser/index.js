// Starts every index.html. The host chose that file by path alone, without the query string.
{
  const { folder, file } = document.currentScript.dataset;
  const here = location.origin + location.pathname.replace(/(\/index\.html|\/)?$/, "/");
  const root = new URL("./" + folder.replace(/[^/]+/g, ".."), here).href;
  // Relative links need the slash, and some hosts change the case of a path.
  history.replaceState(history.state, "", root + folder + location.search + location.hash);
  // The rest of this file answers the bare path, so with a query it must never be parsed as HTML.
  if (file && location.search) document.write('<link rel="icon" href="data:,"><plaintext hidden>');
  const manifest = fetch(`${root}-/site/manifest.bin`, { cache: "no-cache" });
  const template = document.getElementById("site-notice");
  Promise.all(["site", "notice"].map((name) => import(`${root}-/site/${name}.js`))).then(
    ([{ start }, { Notice }]) =>
      start(root, manifest, location.search ? "" : file, new Notice(template, root)),
  );
}
