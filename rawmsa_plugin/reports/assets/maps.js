// Draws the two maps of pairs: contacts with distances, and the expected error.
const CONTACT_RAMP = ["#ffffff", INK], DISTANCE_RAMP = ["#104e8b", "#ffffff"], ERROR_RAMP = ["#00441b", "#f7fcf5"];
const IN_REFERENCE = "#d5d9de", CLOSEST = 4, CONTACT = 8, MOST_ERROR = 30; // Å

// For each of the 256 codes of a pair, its pixel.
function pixelsOf(ramp, shareOf) {
  const bytes = Array.from({ length: 256 }, (_, code) => [...channels(blend(ramp, shareOf(code))), 255]);
  return new Uint32Array(Uint8Array.from(bytes.flat()).buffer);
}

function imageOf(pixelAt) {
  const image = new ImageData(length, length), pixels = new Uint32Array(image.data.buffer);
  for (let i = 0, k = 0; i < length; i++) for (let j = 0; j < length; j++, k++) pixels[k] = pixelAt(k, j > i);
  const canvas = element("canvas", { width: length, height: length });
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}

function addMap(canvas, image, drawMarks) {
  const down = new Axis(), across = new Axis(), margin = data.borders.length ? 50 : 38;
  interact(canvas, [down, across], () => {
    const pixels = Math.min(canvas.parentNode.clientWidth, 700) - margin - 14;
    const pen = prepare(canvas, pixels + margin + 14, pixels + 26), box = [margin, 1, pixels, pixels];
    Object.assign(down, { origin: 1, pixels });
    Object.assign(across, { origin: margin, pixels });
    clipped(pen, box, () => {
      Object.assign(pen, { imageSmoothingEnabled: down.cell < 1, imageSmoothingQuality: "high" });
      pen.drawImage(image, across.first, down.first, across.count, down.count, ...box);
      drawMarks(pen, (i, j) => [across.place(j + 0.5), down.place(i + 0.5)], down.cell);
      for (const border of data.borders) {
        fill(pen, INK, across.place(border), 1, 1, pixels);
        fill(pen, INK, margin, down.place(border), pixels, 1);
      }
      const [i, j = i] = state.selected, width = Math.max(down.cell, 1.5);
      if (i === undefined) return;
      fill(pen, "#cc79a766", margin, down.place(i), pixels, width);
      fill(pen, "#cc79a766", across.place(j), 1, width, pixels);
    });
    Object.assign(pen, { strokeStyle: "#9aa5b1" }).strokeRect(...box);
    for (const [x, text] of across.ticks) label(pen, text, x, pixels + 14, "center");
    for (const [y, text] of down.ticks) label(pen, text, margin - 5, y, "right");
  });
}

// A missed restraint is a cross and the user's own a ring, so that no mark depends on its colour alone.
function mark(pen, [x, y], radius, verdict, isRing) {
  const colour = data.verdictColours[verdict];
  Object.assign(pen, { fillStyle: colour, strokeStyle: colour, lineWidth: 1.5 }).beginPath();
  if (isRing || verdict !== "missed") pen.arc(x, y, radius, 0, 2 * Math.PI);
  if (verdict === "missed") {
    for (const slope of [1, -1]) {
      pen.moveTo(x - radius - 1, y - slope * (radius + 1));
      pen.lineTo(x + radius + 1, y + slope * (radius + 1));
    }
  }
  if (isRing || verdict === "missed") pen.stroke();
  else pen.fill();
}

function addContactMap(canvas) {
  const { contact, distance, reference } = unpacked, colours = data.verdictColours;
  const [plain, onReference] = [CONTACT_RAMP, [IN_REFERENCE, INK]].map((ramp) => pixelsOf(ramp, (code) => code / 100));
  const ofDistance = pixelsOf(DISTANCE_RAMP, (code) => (code / data.steps - CLOSEST) / (data.far - CLOSEST));
  const image = imageOf((k, isAbove) => (distance && !isAbove
    ? ofDistance[distance[k]]
    : (reference && reference[k] < CONTACT * data.steps ? onReference : plain)[contact[k]]));
  addMap(canvas, image, (pen, placeOf, cell) => {
    for (const [i, j, , verdict] of data.links) mark(pen, placeOf(i, j), Math.max(1.4, 0.35 * cell), verdict, false);
    const few = data.known.length <= length; // a template has thousands, of which only the missed ones are marked
    for (const [i, j, inModel, inReference] of data.known) {
      const verdict = inModel === "untested" ? inReference : inModel;
      if (few || verdict === "missed") mark(pen, placeOf(j, i), Math.max(4, 0.6 * cell), verdict, true);
    }
  });
  byId("map-key").append(...[
    colourBar(CONTACT_RAMP, "Above the diagonal: contact 0", "100%"),
    distance && colourBar(DISTANCE_RAMP, `Below: distance ${CLOSEST}`, `${data.far} Å`),
    reference && swatch(IN_REFERENCE, "contact in the reference"),
    reference && swatch(colours.met, "restraint met there"),
    reference && swatch(colours.missed, "missed (×)"),
    data.links.some((link) => link[3] === "untested") && swatch(colours.untested, reference ? "not testable" : "restraint"),
    data.known.length > 0 && "Rings are your distances.",
  ].filter(Boolean));
}

function addErrorMap(canvas) {
  const pixels = pixelsOf(ERROR_RAMP, (code) => code / MOST_ERROR);
  addMap(canvas, imageOf((k) => pixels[unpacked.error[k]]), () => {});
  byId("errors-key").append(colourBar(ERROR_RAMP, "0", `${MOST_ERROR} Å`));
}
