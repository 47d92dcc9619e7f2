"use strict";
// Text as people read it and as they type it.
const RIGHT_TO_LEFT = new RegExp({{ right_to_left | tojson }});
const number = (n) => n.toLocaleString("en");
const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;

function decoded(escapes) {
  try {
    return decodeURIComponent(escapes);
  } catch {
    return escapes;
  }
}

// A URL with its spaces and letters decoded, but nothing that could hide or reorder text.
function readable(url) {
  return url.replace(/(?:%20|%[89a-f][0-9a-f])+/gi, (escapes) => {
    const text = decoded(escapes);
    const withoutJoiners = text.replace(/([^ ])[\u200c\u200d]/g, "$1");
    return /[\p{C}\p{Zl}\p{Zp}]/u.test(withoutJoiners) ? escapes : text;
  });
}

// The same for the ways in which people type one thing.
function folded(text) {
  const letters = text.replace(/(?:%[0-9a-f]{2})+/gi, decoded).toLowerCase().normalize("NFKD");
  return letters.replace(/[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\p{Cf}]/gu, "").replace(/[‘’]/g, "'");
}
