"use strict";
const $ = (selector) => document.querySelector(selector);
const $$ = (selector) => [...document.querySelectorAll(selector)];
const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

// Strings become text nodes, so nothing that a site says can become markup.
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}

const span = (className, text) => text && element("span", { className }, text);

function link(url, text = url) {
  if (!/^https?:\/\//.test(url)) return span("url", text);
  return element("a", { className: "url", href: url, target: "_blank", rel: "noreferrer" }, text);
}

// A list that draws its items a batch at a time.
function batched(items, draw, className = "", size = 50) {
  const list = element("ul", { className: `plain ${className}` });
  const more = element("button", { className: "small" });
  function extend() {
    const from = list.childElementCount;
    list.append(...items.slice(from, from + size).map((item) => element("li", {}, draw(item))));
    const left = items.length - list.childElementCount;
    more.textContent = `Show more (${left.toLocaleString("en")} left)`;
    more.hidden = !left;
    return list.children[from];
  }
  more.onclick = () => Object.assign(extend(), { tabIndex: -1 }).focus({ preventScroll: true });
  extend();
  return element("div", {}, list, more);
}

async function copy(text, button) {
  const label = (button.dataset.label ??= button.textContent);
  try {
    await navigator.clipboard.writeText(text);
    button.textContent = "Copied";
  } catch {
    button.textContent = "Could not copy";
  }
  setTimeout(() => (button.textContent = label), 1500);
}

