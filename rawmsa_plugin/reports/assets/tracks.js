// Draws each track as a row of bars, or as a strip if it has only classes.
function addTracks(canvas) {
  const axis = new Axis(), left = 150, gap = 9;
  const heightOf = (track) => (track.values ? 38 : 14);
  const bottom = data.tracks.reduce((sum, track) => sum + heightOf(track) + gap, 0);
  const colours = data.tracks.map((track) => residues.map((i) => colourIn(track, i)));

  function drawTrack(pen, track, row, floor) {
    for (const i of axis.shown) {
      const [from, to] = [i, i + 1].map((k) => Math.round(axis.place(k)));
      const share = track.values ? track.values[i] / track.most : 1;
      if (colours[row][i]) fill(pen, colours[row][i], from, floor, Math.max(to - from, 1), -share * heightOf(track));
    }
  }

  interact(canvas, [axis], () => {
    const width = canvas.parentNode.clientWidth, pen = prepare(canvas, width, bottom + 34);
    Object.assign(axis, { origin: left, pixels: width - left - 14 });
    const box = [left, 0, axis.pixels, bottom + 12];
    let floor = -gap;
    data.tracks.forEach((track, row) => {
      floor += heightOf(track) + gap;
      label(pen, track.name, 0, floor - heightOf(track) / 2, "left");
      fill(pen, "#f5f7fa", left, floor, axis.pixels, -heightOf(track));
      clipped(pen, box, () => drawTrack(pen, track, row, floor));
    });
    for (const [x, text] of axis.ticks) label(pen, text, x, bottom + 22, "center");
    clipped(pen, box, () => {
      for (const border of data.borders) fill(pen, INK, axis.place(border), 0, 1, bottom);
      for (const i of state.selected) fill(pen, `${INK}55`, axis.place(i), 0, Math.max(axis.cell, 2), bottom + 12);
      pen.font = `${Math.min(14, 1.6 * axis.cell)}px monospace`;
      if (axis.cell >= 6) for (const i of axis.shown) label(pen, data.sequence[i], axis.place(i + 0.5), bottom + 2, "center", INK);
    });
  });
}
