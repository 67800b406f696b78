// Resolves, with the time since the navigation began, at the first frame with styled content.
window.onScreen = new Promise((resolve) => {
  const isShown = () =>
    document.querySelector("main, p.zero-results, table.rows-and-columns") &&
    [...document.querySelectorAll("link[rel=stylesheet]")].every((link) => link.sheet);
  const look = () => (isShown() ? resolve(performance.now()) : requestAnimationFrame(look));
  requestAnimationFrame(look);
});
