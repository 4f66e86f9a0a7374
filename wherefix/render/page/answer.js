"use strict";

const all = (selector) => [...document.querySelectorAll(selector)];
const folds = all("details");
const controls = all("a, summary, select");
const sides = all("#compare select");

function compare() {
  if (!sides.length) return;
  const files = all("[data-factors]").map((row) => row.dataset.factors.trim().split(" ").map(Number));
  const [a, b] = sides.map((side) => side.selectedIndex);
  const leads = all("[data-factor]").map((row) => ({
    row,
    lead: files[a][row.dataset.factor] - files[b][row.dataset.factor],
  }));
  const sign = a < b ? 1 : -1;
  leads.sort((one, other) => sign * (other.lead - one.lead) || one.row.dataset.factor - other.row.dataset.factor);
  const widest = Math.max(0.01, ...leads.map(({ lead }) => Math.abs(lead)));
  for (const { row, lead } of leads) {
    row.cells[1].textContent = Math.abs(lead) < 0.005 ? "neither" : lead > 0 ? "A" : "B";
    row.querySelector("meter").value = Math.abs(lead) / widest;
    row.parentNode.append(row);
  }
  const factor = sign * leads[0].lead > 0 ? `, mostly by ${leads[0].row.cells[0].textContent}` : "";
  document.querySelector("#compare [role=status]").textContent =
    a === b ? "Choose two different files." : `${a < b ? "A" : "B"} is ahead${factor}.`;
  document.getElementById("compare").hidden = false;
}

// A link to a file opens its code, and takes the keyboard there.
function reveal(hash) {
  const place = document.getElementById(hash.slice(1));
  if (!place) return;
  for (const fold of folds) if (fold.contains(place)) fold.open = true;
  (place.querySelector("summary") ?? place).focus({ preventScroll: true });
  place.scrollIntoView();
}

// A browser forgets the folds and the focus, and restores a choice without telling the page.
// So each entry of the history keeps all three.
function remember(focused = document.activeElement) {
  const state = {
    open: folds.map((fold) => fold.open),
    chosen: sides.map((side) => side.selectedIndex),
    focus: controls.indexOf(focused),
  };
  history.replaceState(state, "");
}

function restore() {
  const state = history.state;
  // A file that was written again since may have other folds.
  if (state?.open?.length === folds.length) {
    folds.forEach((fold, number) => (fold.open = state.open[number]));
    sides.forEach((side, number) => (side.selectedIndex = Math.min(state.chosen[number], side.length - 1)));
    compare();
    const focused = controls[state.focus];
    focused ? focused.focus() : reveal(location.hash);
  } else {
    compare();
    reveal(location.hash);
    remember();
  }
}

addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (!link) return;
  remember(link);
  if (link.matches('[href^="#"]') && link.hash === location.hash) {
    event.preventDefault();
    reveal(link.hash);
  }
});
addEventListener("change", () => {
  compare();
  remember();
});
// A fold has changed by the time that its summary's click is over.
addEventListener("click", (event) => event.target.closest("summary") && setTimeout(remember));
addEventListener("hashchange", restore);
restore();
