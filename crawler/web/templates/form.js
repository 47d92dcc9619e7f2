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
// An old site belongs to the site that it was audited with, and would fault any other.
$("#url").addEventListener("input", () => {
  if (sessionStorage.getItem("was") === $("[name=was]").value) fillForm({ was: "" });
  sessionStorage.removeItem("was");
});
