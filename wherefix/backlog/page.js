"use strict";

const section = document.getElementById("issues");
const input = section.querySelector("input");
const body = section.querySelector("tbody");
const rows = [...body.rows];
const texts = rows.map((row) => row.textContent.toLowerCase());

function show(isWanted) {
  rows.forEach((row, number) => (row.hidden = !isWanted(row, texts[number])));
  const count = rows.filter((row) => !row.hidden).length;
  section.querySelector("[role=status]").textContent = `${count} of ${rows.length} shown`;
}

function filter() {
  const words = input.value.toLowerCase().split(/\s+/);
  show((_, text) => words.every((word) => text.includes(word)));
}

function sortBy(heading) {
  const rising = heading.getAttribute("aria-sort") !== "ascending";
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", rising ? "ascending" : "descending");
  const { compare } = new Intl.Collator("en", { numeric: true });
  const order = (one, other) => {
    const [a, b] = [one, other].map((row) => row.cells[heading.cellIndex]);
    return "order" in a.dataset ? a.dataset.order - b.dataset.order : compare(a.textContent, b.textContent);
  };
  for (const row of [...rows].sort((one, other) => (rising ? 1 : -1) * order(one, other))) body.append(row);
}

input.addEventListener("input", filter);
addEventListener("click", (event) => {
  const button = event.target.closest("th button");
  const link = event.target.closest('a[href^="#"]');
  if (button) {
    sortBy(button.parentNode);
  } else if (link?.dataset.column) {
    // Exactly this domain or file, and not every path that holds its name.
    input.value = link.dataset.value;
    show((row) => row.dataset[link.dataset.column] === link.dataset.value);
  } else if (link && document.getElementById(link.hash.slice(1)).hidden) {
    input.value = "";
    filter();
  }
});
section.querySelector(".controls").hidden = false;
filter();
