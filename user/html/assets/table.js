// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
// The sortable table. A cell is its text, or its text and the figure that it sorts by.

const SHORT_TABLE_ROWS = 20;

const cellText = (cell) => (Array.isArray(cell) ? cell[0] : cell);
const cellValue = (cell) => (Array.isArray(cell) ? cell[1] : cell);
const mainCause = (row) => data.victims[row.victim]?.shares[0]?.label ?? "";

// Such as the cgroups, in a recording that has none.
function dropEmptyColumns({ columns, rows }) {
  for (let index = columns.length - 1; index > 0; index--) {
    if (rows.length && rows.every(({ cells }) => cellValue(cells[index]) === null)) {
      columns.splice(index, 1);
      rows.forEach(({ cells }) => cells.splice(index, 1));
    }
  }
}

class Table {
  constructor(onChoose) {
    this.onChoose = onChoose;
    this.rows = data.table.rows;
    this.sortColumn = data.table.columns.findIndex(({ sorted }) => sorted);
    this.descending = !data.table.columns[this.sortColumn]?.ascends;
    this.showAll = false;
    this.longestNs = this.rows.reduce((longest, row) => Math.max(longest, sum(row.causes_ns)), 1);
    this.headings = data.table.columns.map((column, index) => withTooltip(
      html("th", { class: column.is_text ? "" : "figure" }, button(column.header, () => this.sortBy(index))),
      () => [column.header, column.help]));
    this.body = html("tbody");

    const barHeading = data.has_causes ? [html("th", {}, "CAUSES"), html("th", {}, "MAIN CAUSE")] : [];
    find("#rows h2").textContent = `Waits by ${data.by}`;
    find("#rows table").append(html("thead", {}, html("tr", {}, ...this.headings, ...barHeading)), this.body);
    find("#rows input").addEventListener("input", () => this.draw());
    find("#rows .more").addEventListener("click", () => {
      this.showAll = true;
      this.draw();
    });
  }

  // Cells without a value come last, in either direction.
  sortBy(index) {
    this.descending = index === this.sortColumn ? !this.descending : !data.table.columns[index].ascends;
    this.sortColumn = index;
    this.rows = [...data.table.rows].sort((first, second) => {
      const [a, b] = [cellValue(first.cells[index]), cellValue(second.cells[index])];
      if (a === null || b === null) {
        return (a === null) - (b === null);
      }
      return ((a > b) - (a < b)) * (this.descending ? -1 : 1);
    });
    this.draw();
  }

  drawRow(row) {
    const detail = data.victims[row.victim];
    const nameColumn = Math.max(0, data.table.columns.findIndex(({ is_text }) => is_text));
    const cells = row.cells.map((cell, index) => {
      const text = cellText(cell);
      const content = detail && index === nameColumn ? button(text, () => this.onChoose(detail)) : text;
      return data.table.columns[index].is_text
        ? withTooltip(html("td", {}, content), () => [text])
        : html("td", { class: "figure" }, content);
    });

    if (data.has_causes) {
      const parts = row.causes_ns.map((ns, cause) => [data.causes[cause].name, ns / this.longestNs]);
      cells.push(withTooltip(html("td", {}, bar(parts.filter(([, fraction]) => fraction))),
        () => [`Waited ${formatTime(sum(row.causes_ns))}`, ...causeLines(row.causes_ns)]));
      cells.push(withTooltip(html("td", {}, mainCause(row)), () => [mainCause(row)]));
    }
    return html("tr", row.starving ? { class: "starving" } : {}, ...cells);
  }

  draw() {
    const wanted = find("#rows input").value.trim().toLowerCase();
    const matching = this.rows.filter(({ cells }) =>
      cells.some((cell) => cellText(cell).toLowerCase().includes(wanted)));
    const shown = this.showAll ? matching : matching.slice(0, SHORT_TABLE_ROWS);
    const { left_out } = data.table;

    this.headings.forEach((heading, index) => {
      const direction = this.descending ? "descending" : "ascending";
      heading.setAttribute("aria-sort", index === this.sortColumn ? direction : "none");
    });
    this.body.replaceChildren(...shown.map((row) => this.drawRow(row)));
    find("#rows .more").hidden = shown.length === matching.length;
    find("#rows .count").textContent = `${formatNumber(shown.length)} of ${plural(this.rows.length, "row")}.` +
      (left_out ? ` ${formatNumber(left_out)} more did not fit in this file; the totals include them.` : "");
  }
}
