const data = JSON.parse(document.getElementById("data").textContent);
const table = document.getElementById("sweeps"), rows = [...table.tBodies[0].rows];

function draw(section) {
  if (!section.open) return;
  const overlaid = [...section.querySelectorAll(".overlay input:checked")].map(box => data[box.value]);
  drawErrors(section.querySelector(".errors"), [data[section.id], ...overlaid]);
  if (section.querySelector(".history")) drawHistory(section.querySelector(".history"), data[section.id].history);
}

function sortBy(heading) {
  const isNumeric = heading.classList.contains("n"), current = heading.getAttribute("aria-sort");
  const descending = current ? current === "ascending" : isNumeric;
  const order = (a, b) => isNumeric ? a.dataset.value - b.dataset.value : a.textContent.localeCompare(b.textContent);
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
  rows.sort((a, b) => order(a.cells[heading.cellIndex], b.cells[heading.cellIndex]) * (descending ? -1 : 1));
  table.tBodies[0].append(...rows);
}

function filter(text) {
  const words = text.toLowerCase().split(/\s+/);
  for (const row of rows) {
    const described = [...row.cells].slice(0, 5).map(cell => cell.textContent).join(" ").toLowerCase();
    row.hidden = document.getElementById(row.dataset.sweep).hidden = !words.every(word => described.includes(word));
  }
  document.getElementById("shown").textContent = `${rows.filter(row => !row.hidden).length} of ${rows.length}`;
}

function reveal(hash) {
  const section = document.getElementById(hash.slice(1));
  if (section?.matches(".sweep")) Object.assign(section, { hidden: false, open: true }).scrollIntoView();
}

const sections = document.querySelectorAll(".sweep");
for (const section of sections) {
  section.addEventListener("toggle", () => draw(section));
  section.addEventListener("change", () => draw(section));
  draw(section);
}
for (const heading of table.tHead.rows[0].cells) heading.addEventListener("click", () => sortBy(heading));
document.getElementById("filter").addEventListener("input", event => filter(event.target.value));
document.addEventListener("click", event => event.target.matches("a[href^='#']") && reveal(event.target.hash));
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => sections.forEach(draw));
addEventListener("hashchange", () => reveal(location.hash));
reveal(location.hash);
