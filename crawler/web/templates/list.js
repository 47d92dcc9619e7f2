// The list of audits. A row keeps its link while it is listed, and so keeps the focus.
const auditRows = new Map();
let listing = new AbortController();

function addRow({ id, url, started }) {
  const name = element("a", { className: "url", href: `#${id}` }, ...inOrder(readable(url)));
  const end = Object.assign(button("Stop", () => stop(id)), { ariaLabel: `Stop the audit of ${url}` });
  const [badge, about] = [element("span"), element("span", { className: "soft small" })];
  const item = element("li", { className: "row" }, badge, name, span("soft small", started), about, end);
  $("#audit-list").prepend(item);
  $("#audit-list").scrollTop = 0;
  auditRows.set(id, { item, badge, name, about, end });
}

function updateRow({ id, done, outcome, tone, sentence, counts, options, is_a_recheck }) {
  const { badge, name, about, end } = auditRows.get(id);
  const text = [is_a_recheck && "a recheck", counts ?? sentence, ...options].filter(Boolean).join("; ");
  Object.assign(badge, { className: `badge ${tone}`, textContent: outcome.toLowerCase() });
  if (about.textContent !== text) about.replaceChildren(...inOrder(text));
  name.ariaCurrent = location.hash === `#${id}`;
  if (done && document.activeElement === end) name.focus();
  end.hidden = done;
}

async function drawAudits() {
  listing.abort();
  const audits = await call("/audits", null, (listing = new AbortController()).signal).catch(() => null);
  if (!audits) return;
  for (const [id, { item }] of auditRows) {
    if (!audits.some((audit) => audit.id === id) && auditRows.delete(id)) item.remove();
  }
  for (const audit of audits.reverse()) {
    if (!auditRows.has(audit.id)) addRow(audit);
    updateRow(audit);
  }
  $("#audits").hidden = !audits.length;
}
