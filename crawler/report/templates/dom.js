// What the report and the web page share.
const $ = (selector) => document.querySelector(selector);
const $$ = (selector) => [...document.querySelectorAll(selector)];
const MOST_PRINTED = 1000;
let printing = false;
const revealed = new Map();  // by each list's name, how many of its items the reader has asked for

// Strings become text nodes, so nothing that a site says can become markup.
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}

// Each run of Arabic or Hebrew on its own, or else the parts of a path would swap places.
const inOrder = (text) => text.split(RIGHT_TO_LEFT).map((part, index) => (index % 2 ? element("bdi", {}, part) : part));
const span = (className, text) => text && element("span", { className }, ...inOrder(text));
// A site's own words, which run in the direction of their language.
const prose = (className, text) => text && element("bdi", { className }, text);
const button = (label, onclick, className = "small") => element("button", { type: "button", className, onclick }, label);

function link(url, text = readable(url), className = "url") {
  if (!/^https?:\/\//.test(url)) return span(className, text);
  return element("a", { className, href: url, target: "_blank", rel: "noreferrer" }, ...inOrder(text));
}

// A list that draws its items a batch at a time, and on paper says how many it leaves out.
function batched(name, items, draw, className = "", size = 50) {
  const list = element("ul", { className: `plain ${className}` });
  const reveal = (most) => () => {
    revealed.set(name, list.childElementCount + most);
    Object.assign(extend(most), { tabIndex: -1 }).focus({ preventScroll: true });
  };
  const [more, all, rest] = [button("", reveal(size)), button("Show all", reveal(Infinity)), element("p", { className: "soft on-paper" })];
  function extend(most) {
    const from = list.childElementCount;
    for (const item of items.slice(from, from + most)) list.append(element("li", {}, draw(item)));
    const left = items.length - list.childElementCount;
    more.textContent = `Show more (${number(left)} left)`;
    rest.textContent = `and ${number(left)} more that are not printed`;
    more.hidden = rest.hidden = !left;
    all.hidden = left <= size;
    return list.children[from];
  }
  extend(Math.max(revealed.get(name) ?? 0, printing ? Math.min(MOST_PRINTED, 20 * size) : size));
  return element("div", {}, list, more, " ", all, rest);
}

// For a result that a tap has changed, which on a phone is often below the screen.
function bringIntoView(node) {
  const { top } = node.getBoundingClientRect();
  const framed = frameElement?.getBoundingClientRect().top ?? 0;
  if (top + framed < 0 || top + framed > 0.6 * (frameElement ? parent : window).innerHeight) node.scrollIntoView();
}

// Plain http has no clipboard API. If the older way fails too, the text stays there, selected.
function copyFromABox(text, control) {
  const box = element("textarea", { className: "to-copy", value: text, readOnly: true, ariaLabel: "Text to copy" });
  control.after(box);
  box.focus();
  box.select();
  box.onblur = () => setTimeout(() => box.remove());
  const isCopied = document.execCommand("copy");
  if (isCopied) control.focus();
  return isCopied;
}

async function copy(text, control) {
  const label = (control.dataset.label ??= control.textContent);
  const isCopied = await navigator.clipboard?.writeText(text).then(() => true, () => false);
  control.textContent = isCopied || copyFromABox(text, control) ? "Copied" : "Copy the selected text";
  setTimeout(() => (control.textContent = label), 2500);
}

function copyButton(label, text) {
  const control = button(label, () => copy(text(), control));
  return control;
}
