// Saves what the page holds as files. Nothing is fetched.
const fileName = document.title.replace(/[^\w.-]+/g, "_").slice(0, 80);

function offer(text, suffix, content) {
  const button = element("button", { textContent: text });
  button.onclick = async () => {
    const link = element("a", { href: URL.createObjectURL(new Blob([await content()])), download: fileName + suffix });
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 10000);
  };
  byId("downloads").append(button);
}

const tableText = (rows) => rows.map((row) => `${row.join("\t")}\n`).join("");
const siteOf = (i) => [data.chains[chainOf(i)], position(i), data.sequence[i]];

function residueTable() {
  const columns = data.tracks.flatMap((track) => [
    track.classes && (track.unit || !track.values) && [track.name, (i) => track.key[track.classes[i]]?.[0]],
    track.values && [track.name + (track.unit ? `, ${track.unit}` : ""), (i) => track.values[i]],
  ].filter(Boolean));
  const rows = residues.map((i) => [...siteOf(i), ...columns.map(([, valueOf]) => valueOf(i))]);
  return tableText([["chain", "position", "residue", ...columns.map(([name]) => name)], ...rows]);
}

function restraintTable() {
  const header = ["i", "j"].flatMap((end) => ["chain", "position", "residue"].map((name) => `${name}_${end}`));
  const row = (kind) => ([i, j, ...verdicts]) => [...siteOf(i), ...siteOf(j), kind, unpacked.contact?.[i * length + j], ...verdicts];
  return tableText([[...header, "kind", "contact_percent", "model", "reference"], ...data.known.map(row("given")), ...data.links.map(row("predicted"))]);
}

function errorsJson() {
  const rows = residues.map((i) => [...unpacked.error.subarray(i * length, (i + 1) * length)]);
  return JSON.stringify([{ predicted_aligned_error: rows, max_predicted_aligned_error: 31.75 }]);
}

function addDownloads() {
  const picture = (selector) => () => new Promise((done) => document.querySelector(selector).toBlob(done));
  if (unpacked.modelFile) offer("Model", data.modelSuffix, () => unpacked.modelFile);
  if (unpacked.error) offer("Expected error", ".pae.json", errorsJson);
  offer("Residue table", ".residues.tsv", residueTable);
  if (data.links.length + data.known.length) offer("Restraint table", ".restraints.tsv", restraintTable);
  offer("Picture of the tracks", ".tracks.png", picture("#tracks"));
  if (unpacked.contact) offer("Picture of the map", ".map.png", picture("#map"));
}
