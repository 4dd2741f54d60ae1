"use strict";
const pageSize = 25;
const filter = document.getElementById("filter");
const holds = (element, text) => element.textContent.toLowerCase().includes(text);

function pageRows(part) {
  const rows = [...part.querySelectorAll("tbody tr")];
  const pager = part.querySelector(".pager");
  const [previous, position, next] = pager.children;
  let matching = rows;
  let first = 0;
  function draw() {
    const shown = new Set(matching.slice(first, first + pageSize));
    for (const row of rows) row.hidden = !shown.has(row);
    position.value = `${first + 1} to ${first + shown.size} of ${matching.length}`;
    previous.disabled = first === 0;
    next.disabled = first + pageSize >= matching.length;
    pager.hidden = matching.length <= pageSize;
  }
  previous.addEventListener("click", () => { first -= pageSize; draw(); });
  next.addEventListener("click", () => { first += pageSize; draw(); });
  filter.addEventListener("input", () => {
    const text = filter.value.toLowerCase();
    const named = holds(part.parentElement.querySelector("summary"), text) || holds(part.querySelector("thead"), text);
    matching = named ? rows : rows.filter((row) => holds(row, text));
    part.hidden = matching.length === 0;
    first = 0;
    draw();
  });
  draw();
}

document.querySelectorAll(".rows:has(table)").forEach(pageRows);
filter.addEventListener("input", () => {
  const text = filter.value.toLowerCase();
  for (const item of document.querySelectorAll(".item, .quiet li, .ledger tbody tr")) item.hidden = !holds(item, text);
  for (const block of document.querySelectorAll(".block")) block.hidden = !block.querySelector(".item:not([hidden])");
  for (const section of document.querySelectorAll("section")) section.hidden = !section.querySelector(":is(.item, li):not([hidden])");
  document.getElementById("nothing").hidden = document.querySelector("section:not([hidden])") !== null;
});
document.getElementById("only-differences").addEventListener("change", (event) => {
  document.body.classList.toggle("only-differences", event.target.checked);
});
for (const link of document.querySelectorAll(".ledger a")) {
  link.addEventListener("click", () => { document.querySelector(link.hash).closest("details").open = true; });
}
document.querySelector(".controls").hidden = false;
