"use strict";

// A link to a place opens its code, and takes the keyboard there.
function reveal(hash) {
  const place = document.getElementById(hash.slice(1));
  if (!place) return;
  if (place.matches("details")) place.open = true;
  (place.querySelector("summary") ?? place).focus({ preventScroll: true });
  place.scrollIntoView();
}
addEventListener("hashchange", () => reveal(location.hash));
addEventListener("click", (event) => {
  const hash = event.target.closest('a[href^="#"]')?.hash;
  if (hash && hash === location.hash) {
    event.preventDefault();
    reveal(hash);
  }
});
reveal(location.hash);

const panel = document.getElementById("compare");
if (panel) {
  const files = [...document.querySelectorAll("[data-factors]")].map((row) =>
    row.dataset.factors.trim().split(" ").map(Number),
  );
  const sides = [...panel.querySelectorAll("select")];
  const rows = [...panel.querySelectorAll("[data-factor]")];

  const compare = () => {
    const [a, b] = sides.map((side) => side.selectedIndex);
    const leads = rows.map((row, factor) => ({ row, lead: files[a][factor] - files[b][factor] }));
    const sign = a < b ? 1 : -1;
    leads.sort((one, other) => sign * (other.lead - one.lead));
    const widest = Math.max(0.01, ...leads.map(({ lead }) => Math.abs(lead)));
    for (const { row, lead } of leads) {
      row.cells[1].textContent = Math.abs(lead) < 0.005 ? "neither" : lead > 0 ? "A" : "B";
      row.querySelector("meter").value = Math.abs(lead) / widest;
      row.parentNode.append(row);
    }
    const factor = sign * leads[0].lead > 0 ? `, mostly by ${leads[0].row.cells[0].textContent}` : "";
    panel.querySelector("[role=status]").textContent =
      a === b ? "Choose two different files." : `${a < b ? "A" : "B"} is ahead${factor}.`;
  };
  panel.addEventListener("change", compare);
  compare();
  panel.hidden = false;
}
