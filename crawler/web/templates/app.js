// What is on view follows from the history, so Back, Forward and a reload all work.
function go(name, state = null) {
  history[name !== "links" && location.hash === `#${name}` ? "replaceState" : "pushState"](state, "", `#${name}`);
  route(true);
}

async function route(keepsForm) {
  const [name, signal] = [location.hash.slice(1), leaveView()];
  drawAudits();
  try {
    if (name === "links" && history.state) showLinks(history.state, keepsForm);
    else if (name !== "links" && /^[\w-]+$/.test(name)) await follow(name, signal, keepsForm);
    else show(null);
  } catch (error) {
    if (signal.aborted) return;
    show(null);
    complain(new Error(error.message));  // no field is to blame
  }
}

$("#form").onsubmit = (event) => {
  event.preventDefault();
  waitFor(event.submitter.value === "links" ? listLinks : startAudit);
};
// The second click of a double click would start an audit again, or land on what the first revealed.
addEventListener("click", (event) => {
  if (event.detail < 2 || !event.target.closest("#form button, #whole, #recheck")) return;
  event.preventDefault();
  event.stopPropagation();
}, true);
addEventListener("popstate", () => {
  complain();
  route(false);
});
setInterval(drawAudits, 5 * POLL_MILLISECONDS);
route(Boolean($("#url").value));
