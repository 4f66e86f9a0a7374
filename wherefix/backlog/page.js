"use strict";

// The address's fragment holds the filters and the order, so Back, reload and a copied link all keep them.
const section = document.getElementById("backlog");
const form = section.querySelector("form");
const table = section.querySelector("table");
const headings = [...table.tHead.rows[0].cells];
const rows = [...table.tBodies[0].rows];
const pairList = document.getElementById("pairs");
const pairs = [...pairList.querySelectorAll("li")];
const { compare } = new Intl.Collator("en", { numeric: true });

// Each word starts with a space, so that "tim" finds "timeout" and "setTimeout", but not "runtime".
// Scripts that are written without spaces are divided into their characters.
const spaced = (text) =>
  ` ${text}`
    .replace(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/gu, " $& ")
    .replace(/[^\p{L}\p{M}\p{N}]+/gu, " ")
    .toLowerCase();
const texts = rows.map((row) => {
  const text = [...row.querySelectorAll("th, .subject span, .outcome :is(code, small)")].map((part) => part.textContent).join(" ");
  return spaced(text) + spaced(text.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2"));
});

const currentState = () => new URLSearchParams(location.hash.slice(1));

function matches(row, text, state) {
  const [words, show, owner, domain, file] = ["words", "show", "owner", "domain", "file"].map((name) => state.get(name) ?? "");
  return (
    words.split(/\s+/).every((word) => text.includes(spaced(word).trimEnd())) &&
    (!show || show === "pairs" || row.className === show) &&
    (!owner || [...row.querySelectorAll("[data-owner]")].some((name) => name.dataset.owner === owner)) &&
    (!domain || row.dataset.domain === domain) &&
    (!file || row.dataset.file === file)
  );
}

function filter(state) {
  rows.forEach((row, number) => (row.hidden = !matches(row, texts[number], state)));
  for (const pair of pairs) pair.hidden = [...pair.children].every((side) => rows[side.dataset.row].hidden);
  table.hidden = state.get("show") === "pairs";
  pairList.hidden = !table.hidden;
  const [items, noun] = table.hidden ? [pairs, "pairs"] : [rows, "issues"];
  const count = items.filter((item) => !item.hidden).length;
  section.querySelector("[role=status]").textContent = `${count} of ${items.length} ${noun} shown.`;
}

let shownOrder = "";

// `order` is a column's heading, with a minus before it for a falling order, or empty for the backlog's own.
function sort(order) {
  if (order === shownOrder) return;
  shownOrder = order;
  const direction = order.startsWith("-") ? -1 : 1;
  const heading = headings.find((cell) => cell.textContent === order.replace(/^-/, ""));
  for (const cell of headings) cell.removeAttribute("aria-sort");
  heading?.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
  const byColumn = (one, other) => {
    const [a, b] = [one, other].map((row) => row.cells[heading.cellIndex]);
    if (a.matches(".outcome")) return compare(one.dataset.file, other.dataset.file);
    return "order" in a.dataset ? a.dataset.order - b.dataset.order : compare(a.textContent, b.textContent);
  };
  const ordered = heading ? [...rows].sort((one, other) => direction * byColumn(one, other)) : rows;
  for (const row of ordered) table.tBodies[0].append(row);
}

function render() {
  const state = currentState();
  for (const control of form.elements) {
    const value = state.get(control.name) ?? "";
    if (control.value !== value) control.value = value;
  }
  document.getElementById("clear").hidden = ![...form.elements].some(({ name }) => state.get(name));
  filter(state);
  sort(state.get("sort") ?? "");
}

function change(name, value) {
  const state = currentState();
  // Typing adds one step to the history, and not one for each letter.
  const isTyping = name === "words" && history.state === name;
  if (value) state.set(name, value);
  else state.delete(name);
  history[isTyping ? "replaceState" : "pushState"](name, "", `#${state}`);
  render();
}

form.addEventListener("input", ({ target }) => change(target.name, target.value));
form.addEventListener("submit", (event) => event.preventDefault());
addEventListener("click", (event) => {
  const heading = event.target.closest("th button")?.textContent;
  const link = event.target.closest('a[href^="#"]');
  if (heading) {
    change("sort", shownOrder === heading ? `-${heading}` : heading);
  } else if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    history.pushState(null, "", link.href);
    render();
    section.scrollIntoView();
  }
});
addEventListener("popstate", render);
form.hidden = false;
render();
