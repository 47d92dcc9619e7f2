// The form, its messages, and calls to the server.
const fields = $$("#form [name]");
const GONE = "crawler is not answering; if it has ended, start it again with “crawler serve”";

class Complaint extends Error {
  constructor({ error, field }) {
    super(error);
    this.field = field;
  }
}

async function request(path, body, signal) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(path, { ...(body && post), signal }).catch((error) => {
    throw signal?.aborted ? error : new Error(GONE);
  });
  if (response.ok) return response;
  throw await response.json().then((answer) => new Complaint(answer), () => new Error(GONE));
}

const call = async (...parts) => (await request(...parts)).json();

// With no error, it clears the last one.
function complain(error) {
  $("#message").textContent = error?.message ?? "";
  for (const field of fields) field.setAttribute("aria-invalid", field.name === error?.field);
  const wrong = $("#form [aria-invalid=true]");
  if (wrong?.closest("details")) wrong.closest("details").open = true;
  wrong?.focus();
}

const fieldValues = () => Object.fromEntries(fields.map((field) => [field.name, field.type === "checkbox" ? field.checked : field.value]));

function fillForm(values) {
  for (const field of fields.filter(({ name }) => name in values)) {
    field[field.type === "checkbox" ? "checked" : "value"] = values[field.name] ?? "";
  }
  sessionStorage.setItem("form", JSON.stringify(fieldValues()));
}

function readForm() {
  const values = fieldValues();
  if (!values.url.trim()) throw new Complaint({ error: "Enter an address, such as example.org", field: "url" });
  const most = values.max_pages.trim();
  return { ...values, max_pages: /^\d+$/.test(most) ? Number(most) : most || null };
}

// As in "example.org-2026-05-06".
function fileName(url, date) {
  const host = url.replace(/^\w+:\/\//, "").replace(/^[^/]*@/, "").split("/")[0];
  return `${host.replace(/[^\w.-]+/g, "-")}-${date.slice(0, 10)}`;
}

function save(blob, name) {
  const address = URL.createObjectURL(blob);
  element("a", { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}

function show(id) {
  for (const section of $$("main > section")) section.hidden = section.id !== id;
}

fillForm(JSON.parse(sessionStorage.getItem("form") ?? "{}"));
$("#form").oninput = () => fillForm({});
