// The tasks that the reader has ticked off. The browser keeps them for this one report.
// Only numbers are stored, since other local files may be able to read that store.
const TICKS = `crawler ticks ${started}`;
const numbers = new Map(causes.flatMap((cause) => cause.findings.flatMap((finding) => finding.places)).map((place, number) => [place, number]));

// A browser may refuse its store, and the ticks then last only while the page is open.
function withStore(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

const ticked = new Set(withStore((store) => JSON.parse(store.getItem(TICKS))));

function tickBox(place) {
  const number = numbers.get(place);
  const box = element("input", { type: "checkbox", checked: ticked.has(number) });
  box.onchange = () => {
    ticked[box.checked ? "add" : "delete"](number);
    withStore((store) => store.setItem(TICKS, JSON.stringify([...ticked])));
  };
  return box;
}
