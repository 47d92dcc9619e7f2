"use strict";
// What the report and the web page share.
const $ = (selector) => document.querySelector(selector);
const $$ = (selector) => [...document.querySelectorAll(selector)];
const number = (n) => n.toLocaleString("en");
const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
const MOST_PRINTED = 1000;
let printing = false;

// A URL with its spaces and letters decoded, but nothing that could hide or reorder text.
function readable(url) {
  return url.replace(/(?:%20|%[89a-f][0-9a-f])+/gi, (escapes) => {
    try {
      const text = decodeURIComponent(escapes);
      return /[\p{C}\p{Zl}\p{Zp}]/u.test(text) ? escapes : text;
    } catch {
      return escapes;
    }
  });
}

// The same for the ways in which people type one thing.
const folded = (text) => readable(text).normalize("NFC").toLowerCase();

// Strings become text nodes, so nothing that a site says can become markup.
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}

const span = (className, text) => text && element("span", { className }, text);
const button = (label, onclick, className = "small") => element("button", { type: "button", className, onclick }, label);

function link(url, text = readable(url), className = "url") {
  if (!/^https?:\/\//.test(url)) return span(className, text);
  return element("a", { className, href: url, target: "_blank", rel: "noreferrer" }, text);
}

// A list that draws its items a batch at a time, and on paper says how many it leaves out.
function batched(items, draw, className = "", size = 50) {
  const list = element("ul", { className: `plain ${className}` });
  const reveal = (most) => () => Object.assign(extend(most), { tabIndex: -1 }).focus({ preventScroll: true });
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
  extend(printing ? Math.min(MOST_PRINTED, 20 * size) : size);
  return element("div", {}, list, more, " ", all, rest);
}

async function copy(text, control) {
  const label = (control.dataset.label ??= control.textContent);
  try {
    await navigator.clipboard.writeText(text);
    control.textContent = "Copied";
  } catch {
    control.textContent = "Could not copy";
  }
  setTimeout(() => (control.textContent = label), 1500);
}

function copyButton(label, text) {
  const control = button(label, () => copy(text(), control));
  return control;
}
