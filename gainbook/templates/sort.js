// Puts a button in each heading of a sortable table. A page that holds only some of its rows can
// listen for the table's "sort" event, call preventDefault(), and order its data with compareTexts.
const byName = new Intl.Collator("en", { numeric: true });

// The number that a cell shows, as in "1,204", "<.001", "−0.3", "12%" or "∞"; otherwise NaN.
function numberIn(text) {
  const bare = text.replace(/^<|[,%]/g, "").replace("−", "-").replace(/∞|inf$/, "Infinity");
  return bare === "" ? NaN : Number(bare);
}

// The direction is 1 for rising and -1 for falling. Blanks come last either way.
function compareTexts(a, b, direction) {
  if (a === "" || b === "") return (a === "") - (b === "");
  const [x, y] = [numberIn(a), numberIn(b)];
  if (Number.isNaN(x) && Number.isNaN(y)) return direction * byName.compare(a, b);
  if (Number.isNaN(x) || Number.isNaN(y)) return Number.isNaN(x) - Number.isNaN(y);
  return direction * ((x > y) - (x < y));
}

for (const table of document.querySelectorAll("table.sortable")) {
  const headings = [...table.tHead.rows[0].cells];
  const rows = [...table.tBodies[0].rows]; // ties keep this first order

  const sortBy = (column) => {
    const direction = headings[column].getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const heading of headings) heading.removeAttribute("aria-sort");
    headings[column].setAttribute("aria-sort", direction === 1 ? "ascending" : "descending");
    const event = new CustomEvent("sort", { cancelable: true, detail: { column, direction } });
    if (!table.dispatchEvent(event)) return;
    const text = (row) => row.cells[column].textContent.trim();
    table.tBodies[0].append(...[...rows].sort((a, b) => compareTexts(text(a), text(b), direction)));
  };

  headings.forEach((heading, column) => {
    if (heading.classList.contains("unsorted") || !heading.textContent) return;
    const button = document.createElement("button");
    button.type = "button";
    button.append(...heading.childNodes);
    button.addEventListener("click", () => sortBy(column));
    heading.append(button);
  });
}
