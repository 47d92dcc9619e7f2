// What is on view follows from the address bar, so Back, Forward and a reload all work.
let views = 0;

async function attempt(action) {
  complain();
  await action().catch(complain);
}

// `fallback` is where to return to if the audit turns out to have failed.
function go(name, fallback = "") {
  history.pushState({ fallback }, "", `#${name}`);
  route(true);
}

async function route(keepsForm) {
  const [name, view] = [location.hash.slice(1), ++views];
  drawAudits().catch(() => {});
  if (name === "links" && pageLinks) {
    drawLinks();
    return show("links");
  }
  if (name === "links" || !/^[\w-]+$/.test(name)) return show(null);
  try {
    await follow(name, () => view === views, keepsForm);
    await drawAudits();
  } catch (error) {
    if (view !== views) return;
    complain(error);
    history.replaceState(null, "", history.state?.fallback || "/");
    route(true);
  }
}

$("#form").onsubmit = (event) => {
  event.preventDefault();
  attempt(event.submitter.value === "links" ? listLinks : startAudit);
};
addEventListener("hashchange", () => {
  complain();
  route(false);
});
setInterval(() => drawAudits().catch(() => {}), 5 * POLL_MILLISECONDS);
route(Boolean($("#url").value));
