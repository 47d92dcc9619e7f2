// The form and its messages.
const fields = $$("#form [name]");
const fieldValues = () => Object.fromEntries(fields.map((field) => [field.name, field.type === "checkbox" ? field.checked : field.value]));
const withoutLogin = (url) => url.replace(/^(\s*\w+:\/\/)?[^/]*@/, "$1");

// With no error, it clears the last one. A field that was edited since `sent` is not to blame.
function complain(error, sent = fieldValues()) {
  $("#message").textContent = error?.message ?? "";
  const now = fieldValues();
  const wrong = fields.find(({ name }) => name === error?.field && now[name] === sent[name]);
  for (const field of fields) field.setAttribute("aria-invalid", field === wrong);
  (wrong?.closest("label") ?? $("#address")).after($("#message"));
  if (wrong?.closest("details")) wrong.closest("details").open = true;
  wrong?.focus();
  if (error && error.message !== GONE) $("#message").scrollIntoView({ block: "nearest" });
}

// The box may be closed, so its label names every option that is not at its default.
function noteChanges() {
  const isChanged = (field) => (field.type === "checkbox" ? field.checked !== field.defaultChecked : field.value.trim());
  const phrase = (field) => field.dataset.changed.replace("{}", () => (field.name === "was" ? withoutLogin(field.value) : field.value).trim());
  const changed = $$("[data-changed]").filter(isChanged).map(phrase).join("; ");
  $("#changed").replaceChildren(...inOrder(changed && `: ${changed}`));
  sessionStorage.setItem("form", JSON.stringify(fieldValues()));
}

function fillForm(values) {
  for (const field of fields.filter(({ name }) => name in values)) {
    field[field.type === "checkbox" ? "checked" : "value"] = values[field.name] ?? "";
  }
  noteChanges();
}

fillForm(JSON.parse(sessionStorage.getItem("form") ?? "{}"));
$("#form").oninput = noteChanges;

// An old site belongs to the host that it was audited with, and would fault any other.
// So it leaves the form when another host is typed, and comes back with its own.
const oldSite = $("[name=was]");
const hostOf = (address) => withoutLogin(address.trim().toLowerCase()).replace(/^(\w+:\/\/)?(www\.)?|[/?#].*/gs, "");

function noteRelaunch({ url, was }) {
  if (was && hostOf(was) === hostOf(oldSite.value)) sessionStorage.setItem("relaunch", JSON.stringify([hostOf(url), oldSite.value]));
}

oldSite.addEventListener("input", () => sessionStorage.removeItem("relaunch"));
$("#url").addEventListener("input", () => {
  const [host, was] = JSON.parse(sessionStorage.getItem("relaunch") ?? "[]");
  if (host) fillForm({ was: hostOf($("#url").value) === host ? was : "" });
});
