// Draws the tracks and the map, and shows the values under the pointer.
const data = JSON.parse(document.getElementById("data").textContent);
const length = data.sequence.length;
const stateNames = { H: "helix", E: "strand", C: "coil" };
const chainOf = (i) => data.borders.filter((border) => border <= i).length;
const position = (i) => i + 1 - (data.borders[chainOf(i) - 1] ?? 0);
const chainLabel = (i) => (data.borders.length ? `${data.chains[chainOf(i)]}:` : "");
const residue = (i) => `${chainLabel(i)}${data.sequence[i]}${position(i)}`;
const percent = (share) => `${Math.round(100 * share)}%`;

function prepare(canvas, width, height) {
  const ratio = window.devicePixelRatio;
  Object.assign(canvas, { width: width * ratio, height: height * ratio });
  Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
  const pen = canvas.getContext("2d");
  pen.scale(ratio, ratio);
  return Object.assign(pen, { font: "12px system-ui, sans-serif", textBaseline: "middle" });
}

function label(pen, text, x, y, textAlign, fillStyle = "#52606d") {
  Object.assign(pen, { fillStyle, textAlign, globalAlpha: 1 }).fillText(text, x, y);
}

function ticks(cell) {
  const step = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10000].find((n) => n * cell >= 55) ?? 20000;
  const numbers = Array.from({ length }, (_, i) => i + 1).filter((n) => position(n - 1) % step === 0);
  return numbers.map((n) => [n, `${chainLabel(n - 1)}${position(n - 1)}`]);
}

function rule(pen, x, y, width, height) {
  Object.assign(pen, { fillStyle: "#1f2933", globalAlpha: 1 }).fillRect(x, y, width, height);
}

function onHover(canvas, describe) {
  const tip = document.getElementById("tip");
  canvas.onpointerleave = () => (tip.hidden = true);
  canvas.onpointermove = ({ clientX, clientY }) => {
    const box = canvas.getBoundingClientRect();
    tip.textContent = describe(clientX - box.left, clientY - box.top).filter(Boolean).join("\n");
    tip.hidden = !tip.textContent;
    tip.style.left = `${Math.min(clientX + 14, innerWidth - tip.offsetWidth - 20)}px`;
    tip.style.top = `${Math.min(clientY + 14, innerHeight - tip.offsetHeight - 8)}px`;
  };
}

function drawTracks(canvas) {
  const deepest = data.coverage?.reduce((a, b) => Math.max(a, b));
  const tracks = [
    data.coverage && [`Rows, to ${deepest}`, (i) => [data.coverage[i] / deepest, data.colours.depth, 1]],
    data.states && ["Structure", (i) => [data.stateConfidence[i], data.colours[data.states[i]], 1]],
    data.rsa && ["Accessibility", (i) => [data.rsa[i], data.colours.rsa, 1.5 * (data.rsaConfidence?.[i] ?? 1) - 0.5]],
  ].filter(Boolean);
  const [left, height, gap] = [100, 52, 10];
  const width = Math.max(canvas.parentNode.clientWidth, Math.min(left + length, 8000));
  const cell = (width - left - 14) / length;
  const bottom = tracks.length * (height + gap);
  const pen = prepare(canvas, width, bottom + 40);
  tracks.forEach(([name, bar], row) => {
    const floor = row * (height + gap) + height;
    label(pen, name, 0, floor - height / 2 - 6, "left");
    if (name === "Structure") {
      [["helix", "H", 0], ["strand", "E", 31], ["coil", "C", 72]].forEach(([word, state, x]) =>
        label(pen, word, x, floor - height / 2 + 10, "left", data.colours[state]));
    }
    for (let i = 0; i < length; i++) {
      const [share, fillStyle, globalAlpha] = bar(i);
      const [from, to] = [i, i + 1].map((k) => Math.round(left + k * cell));
      Object.assign(pen, { fillStyle, globalAlpha }).fillRect(from, floor, Math.max(to - from, 1), -share * height);
    }
  });
  for (const border of data.borders) rule(pen, left + border * cell, 0, 1, bottom);
  for (const [n, text] of ticks(cell)) label(pen, text, left + (n - 0.5) * cell, bottom + 20, "center");
  pen.font = `${Math.min(13, 1.6 * cell)}px monospace`;
  if (cell >= 6) [...data.sequence].forEach((letter, i) => label(pen, letter, left + (i + 0.5) * cell, bottom + 2, "center"));
  onHover(canvas, (x) => {
    const i = Math.floor((x - left) / cell);
    return i < 0 || i >= length ? [] : [
      residue(i),
      data.coverage && `${data.coverage[i]} rows`,
      data.states && `${stateNames[data.states[i]]} ${percent(data.stateConfidence[i])}`,
      data.rsa && `RSA ${data.rsa[i].toFixed(2)}`,
    ];
  });
}

const [contact, distance, reference] = [data.percent, data.distance, data.reference].map(
  (text) => text && Uint8Array.from(atob(text), (character) => character.charCodeAt(0)));

function mapImage() {
  const image = new ImageData(length, length);
  for (let i = 0, k = 0; i < length; i++) {
    for (let j = 0; j < length; j++, k++) {
      const isDistance = distance && j <= i;
      const depth = isDistance ? Math.min(1, (data.far - distance[k] / data.steps) / 16) : contact[k] / 100;
      const paper = reference && j > i && reference[k] < 8 * data.steps ? 208 : 255;
      const ink = isDistance ? [16, 78, 139] : [31, 41, 51];
      image.data.set([...ink.map((value) => paper + (value - paper) * depth), 255], 4 * k);
    }
  }
  const canvas = Object.assign(document.createElement("canvas"), { width: length, height: length });
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}

function drawMap(canvas, image) {
  const margin = data.borders.length ? 50 : 36;
  const size = canvas.parentNode.clientWidth - margin - 12;
  const cell = size / length;
  const pen = prepare(canvas, size + margin + 12, size + 26);
  pen.imageSmoothingEnabled = cell < 1;
  pen.drawImage(image, margin, 1, size, size);
  Object.assign(pen, { strokeStyle: "#9aa5b1" }).strokeRect(margin, 1, size, size);
  for (const [i, j, right] of data.links) {
    pen.fillStyle = right === null ? data.colours.E : data.colours[right ? "right" : "wrong"];
    pen.beginPath();
    pen.arc(margin + (j + 0.5) * cell, 1 + (i + 0.5) * cell, Math.max(1, cell * (right === false ? 0.6 : 0.4)), 0, 2 * Math.PI);
    pen.fill();
  }
  for (const border of data.borders) {
    rule(pen, margin + border * cell, 1, 1, size);
    rule(pen, margin, 1 + border * cell, size, 1);
  }
  for (const [n, text] of ticks(cell)) {
    label(pen, text, margin + (n - 0.5) * cell, size + 14, "center");
    label(pen, text, margin - 5, 1 + (n - 0.5) * cell, "right");
  }
  document.getElementById("legend").textContent = [
    "Above the diagonal: contact probability, with a dot on each chosen restraint.",
    reference && "Green dots are right and red ones wrong; pale grey marks the reference's contacts.",
    distance && `Below: the median distance, from dark at 4 Å to white at ${data.far} Å.`,
  ].filter(Boolean).join(" ");
  const angstroms = (code, most) => (code / data.steps >= most ? `over ${most} Å` : `${(code / data.steps).toFixed(1)} Å`);
  onHover(canvas, (x, y) => {
    const [i, j] = [y - 1, x - margin].map((place) => Math.floor(place / cell));
    const k = i * length + j;
    return Math.min(i, j) < 0 || Math.max(i, j) >= length ? [] : [
      `${residue(Math.min(i, j))} – ${residue(Math.max(i, j))}`,
      `contact ${contact[k]}%`,
      distance && `distance ${angstroms(distance[k], data.far)}`,
      reference && reference[k] !== data.unknown && `reference ${angstroms(reference[k], 60)}`,
    ];
  });
}

const image = contact && mapImage();
function draw() {
  drawTracks(document.getElementById("tracks"));
  if (image) drawMap(document.getElementById("map"), image);
}
addEventListener("resize", draw);
draw();
