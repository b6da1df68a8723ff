// The cut-off slider. The cells of each stop were worked out when the page was written.
for (const control of document.querySelectorAll(".cutoff")) {
  const { stops, scores } = JSON.parse(control.querySelector(":scope > script").textContent);
  const slider = control.querySelector("input[type=range]");
  const rows = control.querySelector("tbody").rows;
  scores.forEach(([, shown], row) => (rows[row].hidden = !shown));

  slider.addEventListener("input", () => {
    const stop = slider.valueAsNumber;
    const share = `${(100 * stops[stop]).toFixed(1)}%`;
    control.querySelector("output").value = share;
    slider.ariaValueText = share;
    scores.forEach(([, , byStop], row) => {
      byStop[stop].forEach((text, column) => (rows[row].cells[column + 1].textContent = text));
    });
    for (const figure of control.querySelectorAll("figure")) {
      figure.dispatchEvent(new CustomEvent("mark", { detail: stops[stop] }));
    }
  });

  control.addEventListener("switch", ({ detail: { label, shown } }) => {
    rows[scores.findIndex(([name]) => name === label)].hidden = !shown;
  });
}
