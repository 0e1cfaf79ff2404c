// Builds the views. The structure comes last, so that the rest of a large page can be read at once.
function addControls() {
  const menu = byId("colouring");
  menu.append(...data.tracks.map((track) => new Option(track.name)));
  menu.onchange = () => update({ colouring: data.tracks[menu.selectedIndex] });
  for (const group of document.querySelectorAll("[data-zoom]")) {
    for (const button of group.children) button.onclick = () => zoomers[group.dataset.zoom](Number(button.value));
  }
  for (const list of document.querySelectorAll(".list")) {
    list.onclick = ({ target }) => {
      const row = target.closest("[data-pair]");
      if (row) update({ selected: row.dataset.pair.split(" ").map(Number) });
    };
  }
  addEventListener("resize", () => update({}));
}

async function start() {
  await Promise.all(Object.entries(data.packed).map(unpack));
  addControls();
  addDownloads();
  addSequence(byId("sequence"));
  addTracks(byId("tracks"));
  if (unpacked.contact) addContactMap(byId("map"));
  if (unpacked.error) addErrorMap(byId("errors"));
  update({});
  await new Promise((done) => setTimeout(done, 30));
  try {
    if (unpacked.atoms) addStructure(byId("viewer"));
  } catch (error) {
    console.warn(error);
    byId("viewer").textContent = window.$3Dmol
      ? "This browser cannot show the structure, which needs WebGL."
      : "The structure cannot be shown, because rawmsa-3Dmol.js is not in this page's folder.";
  }
  document.body.dataset.ready = "";
}
start();
