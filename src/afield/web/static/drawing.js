// Painting the map. It has no streets: the places themselves trace out the town.

const TURN = 2 * Math.PI;
const BUILT_UP_KM = 0.55;
const CROWDED = 2000; // places in view
const LABEL = "600 10px Inter, system-ui, sans-serif";

function disc(pen, [x, y], radius) {
  pen.moveTo(x + radius, y);
  pen.arc(x, y, radius, 0, TURN);
}

/** A round distance that takes about a sixth of the map's width. */
function roundKm(view) {
  const rough = (view.width / 6) * view.kmPerPixel;
  const power = 10 ** Math.floor(Math.log10(rough));
  return [5, 2, 1].find((step) => step * power <= rough) * power;
}

function grid(pen, view, anchor, colour) {
  const km = roundKm(view);
  const step = km / view.kmPerPixel;
  const [left, top] = view.pixel(anchor).map((at) => at % step);
  pen.fillStyle = colour("grid");
  for (let x = left; x < view.width; x += step) pen.fillRect(Math.round(x), 0, 1, view.height);
  for (let y = top; y < view.height; y += step) pen.fillRect(0, Math.round(y), view.width, 1);
  pen.fillStyle = colour("soft");
  pen.fillRect(14, view.height - 14, step, 2);
  pen.fillText(km < 1 ? `${Math.round(km * 1000)} m` : `${km} km`, 14, view.height - 20);
}

/** Discs around the places merge into built-up land, and wider ones into its outskirts. */
function land(pen, view, spots, colour) {
  const radius = Math.min(Math.max(BUILT_UP_KM / view.kmPerPixel, 6), 22);
  // One disc for each small square is as good as one for each place.
  const squares = new Map();
  const side = spots.length > CROWDED ? radius : radius / 2;
  for (const spot of spots)
    squares.set(Math.round(spot[0] / side) * 4096 + Math.round(spot[1] / side), spot);
  for (const [name, spread] of Object.entries({ fringe: 2.3, shore: 1.07, land: 1 })) {
    pen.fillStyle = colour(name);
    for (const spot of squares.values()) {
      pen.beginPath();
      disc(pen, spot, radius * spread);
      pen.fill();
    }
  }
}

function dots(pen, spots, colour) {
  const size = spots.length > CROWDED ? 1.6 : 2.6;
  pen.fillStyle = colour("dot");
  for (const [x, y] of spots) pen.fillRect(x - size / 2, y - size / 2, size, size);
}

/** A name shifts up or down to clear the markers and other names, or else is left out. */
function names(pen, view, towns, markers, colour) {
  const taken = markers.map(([x, y]) => [x, y, 8]);
  Object.assign(pen, { textAlign: "center", textBaseline: "middle", letterSpacing: "1.2px" });
  Object.assign(pen, { fillStyle: colour("soft"), strokeStyle: colour("land") });
  Object.assign(pen, { lineWidth: 4, lineJoin: "round" });
  for (const town of towns) {
    const [x, middle] = view.pixel(town);
    const text = town.name.toUpperCase();
    const half = pen.measureText(text).width / 2;
    const clear = (y) =>
      [x - half, x + half].every((end) => view.holds([end, y], 8)) &&
      taken.every(([a, b, other]) => Math.abs(a - x) > half + other + 6 || Math.abs(b - y) > 19);
    const y = [0, -22, 22, -42, 42].map((shift) => middle + shift).find(clear);
    if (y === undefined) continue;
    taken.push([x, y, half]);
    pen.strokeText(text, x, y);
    pen.fillText(text, x, y);
  }
}

function reach(pen, view, point, km, colour) {
  const middle = view.pixel(point);
  Object.assign(pen, { fillStyle: colour("reach"), strokeStyle: colour("ink"), lineWidth: 1.25 });
  pen.beginPath();
  disc(pen, middle, km / view.kmPerPixel);
  pen.fill();
  pen.setLineDash([4, 4]);
  pen.stroke();
  pen.setLineDash([]);
  pen.beginPath();
  disc(pen, middle, 7);
  pen.stroke();
  pen.fillStyle = colour("ink");
  pen.beginPath();
  disc(pen, middle, 3.5);
  pen.fill();
}

function visits(pen, view, places, colour) {
  Object.assign(pen, { fillStyle: colour("gold"), strokeStyle: colour("ink"), lineWidth: 1.25 });
  for (const [x, y] of places.map((place) => view.pixel(place))) {
    pen.beginPath();
    for (const [dx, dy] of [
      [0, -7],
      [7, 0],
      [0, 7],
      [-7, 0],
    ])
      pen.lineTo(x + dx, y + dy);
    pen.closePath();
    pen.fill();
    pen.stroke();
  }
}

/** The style sheet gives each colour as --map-NAME, so that the map follows the theme. */
export function draw(canvas, view, { ground, visited, pinned, point, km }) {
  const style = getComputedStyle(canvas);
  const colour = (name) => style.getPropertyValue(`--map-${name}`);
  canvas.width = view.width * devicePixelRatio;
  canvas.height = view.height * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = LABEL;
  const spots = ground.dots.map((dot) => view.pixel(dot)).filter((spot) => view.holds(spot, -70));
  land(pen, view, spots, colour);
  grid(pen, view, ground.dots[0] ?? view, colour);
  dots(pen, spots, colour);
  const markers = [...pinned, ...visited.map((place) => view.pixel(place))];
  names(pen, view, ground.towns, markers, colour);
  if (point) reach(pen, view, point, km, colour);
  visits(pen, view, visited, colour);
}
