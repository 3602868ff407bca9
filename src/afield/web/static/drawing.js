// Painting the map. It has no streets: the places themselves trace out the town.

const TURN = 2 * Math.PI;
const MOST_GLOWS = 700;
const GLOW_KM = 0.45;
const LABEL = "600 10px system-ui, sans-serif";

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

function land(pen, view, spots, colour) {
  const stride = Math.ceil(spots.length / MOST_GLOWS);
  const radius = Math.min(Math.max(GLOW_KM / view.kmPerPixel, 9), 70);
  pen.fillStyle = colour("land");
  for (let at = 0; at < spots.length; at += stride) {
    pen.beginPath();
    disc(pen, spots[at], radius);
    pen.fill();
  }
}

function dots(pen, spots, colour) {
  const size = spots.length > 2000 ? 1.6 : 2.6;
  pen.fillStyle = colour("dot");
  for (const [x, y] of spots) pen.fillRect(x - size / 2, y - size / 2, size, size);
}

function names(pen, view, towns, colour) {
  const taken = [];
  Object.assign(pen, { textAlign: "center", letterSpacing: "1.2px", lineJoin: "round" });
  Object.assign(pen, { fillStyle: colour("soft"), strokeStyle: colour("land"), lineWidth: 4 });
  for (const town of towns) {
    const [x, y] = view.pixel(town);
    const text = town.name.toUpperCase();
    const half = pen.measureText(text).width / 2;
    const clashes = ([a, b, other]) => Math.abs(a - x) < half + other + 8 && Math.abs(b - y) < 22;
    if (!view.holds([x, y], 16) || taken.some(clashes)) continue;
    taken.push([x, y, half]);
    pen.strokeText(text, x, y - 20);
    pen.fillText(text, x, y - 20);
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
export function draw(canvas, view, { ground, visited, point, km }) {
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
  names(pen, view, ground.towns, colour);
  if (point) reach(pen, view, point, km, colour);
  visits(pen, view, visited, colour);
}
