// Shows the structure with 3Dmol.js. Its residues are numbered along the joined sequence, from 1.
const MOST_DRAWN_LINKS = 150;

function addStructure(box) {
  const viewer = $3Dmol.createViewer(box, { backgroundColor: "white", antialias: true, cartoonQuality: length > 600 ? 4 : 8 });
  const text = new TextDecoder().decode(unpacked.atoms);
  const [ribbon, picked] = [viewer.addModel(text, "pdb"), viewer.addModel()];
  const points = [];
  for (const atom of ribbon.selectedAtoms({ atom: "CA" })) points[atom.resi - 1] = atom;
  ribbon.setClickable({}, true, (atom) => update({ selected: [atom.resi - 1] }));

  function rods(pairs, radius) {
    const shape = viewer.addShape({});
    for (const [i, j, color] of pairs) {
      if (points[i] && points[j]) shape.addCylinder({ start: points[i], end: points[j], radius, color, fromCap: 0, toCap: 0 });
    }
  }

  function drawLinks() {
    const verdictOf = (link) => (link[2] === "untested" ? link[3] : link[2]);
    const coloured = (links) => links.slice(0, MOST_DRAWN_LINKS).map((link) => [link[0], link[1], data.verdictColours[verdictOf(link)]]);
    const missedFirst = [...data.known].sort((a, b) => (verdictOf(b) === "missed") - (verdictOf(a) === "missed"));
    if (byId("show-links")?.checked) rods(coloured(data.links.filter(([i, j]) => j - i >= 12)), 0.08);
    if (byId("show-known")?.checked) rods(coloured(missedFirst), 0.22);
  }

  // The selected residues are a model of their own, so that a click does not rebuild the whole ribbon.
  function drawSelection() {
    picked.removeAtoms(picked.selectedAtoms({}));
    picked.addAtoms(state.selected.flatMap((i) => ribbon.selectedAtoms({ resi: i + 1 })));
    picked.setStyle({}, { stick: { radius: 0.3, colorscheme: "blackCarbon" } });
    picked.setClickable({}, false);
    if (state.selected.length === 2) rods([[...state.selected, INK]], 0.12);
    for (const i of state.selected.filter((each) => points[each])) {
      const { x, y, z } = points[i];
      viewer.addLabel(residueName(i), { position: { x, y, z }, fontSize: 13, backgroundColor: INK, inFront: true });
    }
  }

  let painted;
  function draw() {
    if (painted !== state.colouring) {
      painted = state.colouring;
      const colours = residues.map((i) => colourIn(painted, i) ?? "#eeeeee");
      ribbon.setStyle({}, { cartoon: { arrows: true, colorfunc: (atom) => colours[atom.resi - 1] } });
    }
    viewer.removeAllShapes().removeAllLabels();
    drawLinks();
    drawSelection();
    viewer.render();
  }
  state.views.push(draw);
  for (const choice of box.parentNode.querySelectorAll("input")) choice.onchange = draw;
  viewer.zoomTo().zoom(1.15);
  draw();
}
