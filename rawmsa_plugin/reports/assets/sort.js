// A click on a column's header sorts its table: by number where cells start with one, else by text.
const collator = new Intl.Collator(undefined, { numeric: true });
for (const header of document.querySelectorAll("th")) {
  header.addEventListener("click", () => {
    const sign = header.ariaSort === "ascending" ? -1 : 1;
    for (const other of header.parentNode.children) other.ariaSort = null;
    header.ariaSort = sign > 0 ? "ascending" : "descending";
    const body = header.closest("table").tBodies[0];
    const rows = [...body.rows].map((row) => [row.cells[header.cellIndex].textContent, row]);
    rows.sort(([a], [b]) => sign * (parseFloat(a) - parseFloat(b) || collator.compare(a, b)));
    for (const [, row] of rows) body.append(row);
  });
}
