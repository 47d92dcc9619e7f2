// The page shows one view, and waits for at most one thing that the form asked for.
// Each has a signal that is aborted when the user moves on, so a late answer changes nothing.
let viewing = new AbortController();
let waiting = new AbortController();
let hasTypedOn = false;  // since the form was sent
$("#form").addEventListener("input", () => (hasTypedOn = true));

function stopWaiting() {
  waiting.abort();
  if ($("#waiting").contains(document.activeElement)) $("#form .primary").focus();
  $("#waiting").hidden = true;
}

// What is on view stays until `action` has something better, so a typo costs nothing.
async function waitFor(action, sent = fieldValues()) {
  stopWaiting();
  complain();
  hasTypedOn = false;
  if (!sent.url.trim()) return complain(new Complaint({ error: "Enter an address, such as example.org", field: "url" }));
  const { signal } = (waiting = new AbortController());
  $("#waiting b").replaceChildren(...inOrder(`Waiting for ${readable(withoutLogin(sent.url))}…`));
  $("#waiting").hidden = false;
  $("#give-up").onclick = stopWaiting;
  try {
    await action(sent, signal);
  } catch (error) {
    if (signal.aborted) return;
    stopWaiting();
    complain(error, sent);
  }
}

function leaveView() {
  stopWaiting();
  viewing.abort();
  return (viewing = new AbortController()).signal;
}

// Take the user to a result, unless they have begun to type the next thing.
function arriveAt(section) {
  if (hasTypedOn) return;
  bringIntoView(section);
  section.focus({ preventScroll: true });
}

// The focus follows, if its section goes.
function show(id) {
  const hadFocus = document.activeElement.closest("main > section");
  for (const section of $$("main > section")) section.hidden = section.id !== id;
  if (id && hadFocus?.hidden) $(`#${id}`).focus({ preventScroll: true });
}
