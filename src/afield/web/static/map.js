// The map: one region's places, with the history and the suggestions on top.

import { ask, latest } from "./api.js";
import { $, calm, el, fill, reveal } from "./dom.js";
import { draw } from "./drawing.js";
import { listen } from "./gestures.js";
import { filter, on, state, update } from "./state.js";
import { View } from "./view.js";

const GLIDE_MS = 350;
const FIRST_KM = "2";
const PIN_PIXELS = 24;
const NO_GROUND = { dots: [], towns: [] };

const map = $("map");
let [view, ground, pins, frame] = [null, NO_GROUND, [], 0];

const here = (place) => place.latitude !== null && place.region === state.region;
const visited = () => state.visited.filter((place) => here(place) && !place.chain);

/** Next-door places would hide each other, so a later pin steps aside. */
function placePins() {
  const taken = [];
  for (const { pin, place } of pins) {
    const [x, y] = view.pixel(place);
    let spot = [x, y];
    const clashes = ([a, b]) => Math.hypot(a - spot[0], b - spot[1]) < PIN_PIXELS;
    for (let turn = 1; taken.some(clashes); turn++) {
      const out = 5 * Math.sqrt(turn);
      spot = [x + out * Math.cos(2.4 * turn), y + out * Math.sin(2.4 * turn)];
    }
    taken.push(spot);
    pin.style.translate = `${spot[0]}px ${spot[1]}px`;
  }
  return taken;
}

function paint() {
  if (!view) return;
  const { point, km } = state.filters;
  const scene = { ground, visited: visited(), pinned: placePins(), point, km: Number(km) };
  draw(map.firstElementChild, view, scene);
}

function glideTo(target) {
  const [from, began] = [view, performance.now()];
  const step = () => {
    const share = from && !calm() ? Math.min((performance.now() - began) / GLIDE_MS, 1) : 1;
    view = share < 1 ? from.towards(target, 1 - (1 - share) ** 3) : target;
    paint();
    if (share < 1) frame = requestAnimationFrame(step);
  };
  cancelAnimationFrame(frame);
  step();
}

/** Unless `always`, a view that already shows the suggestions well enough stays still. */
function fit(always) {
  const { point, km } = state.filters;
  const size = [map.clientWidth, map.clientHeight];
  let points = [...pins.map(({ place }) => place), ...(point ? [point] : [])];
  if (point && km) points = [point];
  if (!points.length) points = ground.dots.slice(0, 200);
  if (!points.length || !size[0]) return;
  const target = View.fitting(points, point ? 1.1 * km : 0, ...size);
  const zoom = view && view.kmPerPixel / target.kmPerPixel;
  const fine = zoom > 0.9 && zoom < 1.6 && points.every((x) => view.holds(view.pixel(x), 16));
  glideTo(fine && !always ? view : target);
}

function showPins() {
  pins = state.list
    .filter(({ place }) => here(place))
    .map((row) => {
      const onclick = () => reveal([...$("list").children][state.list.indexOf(row)]);
      const onpointerenter = () => update({ pointedAt: row.item_id });
      const onpointerleave = () => update({ pointedAt: null });
      const properties = { onclick, onpointerenter, onpointerleave };
      const parts = [String(row.rank), el("b", {}, row.name)];
      return {
        place: row.place,
        pin: el(`span.pin.${row.new ? "new" : "familiar"}`, properties, parts),
      };
    });
  fill(
    $("pins"),
    pins.map(({ pin }) => pin),
  );
  fit(false);
}

function move(dx, dy, zoom) {
  if (!view) return;
  view = view.moved(dx, dy, zoom);
  cancelAnimationFrame(frame);
  frame = requestAnimationFrame(paint);
}

function pick(x, y) {
  if (!view) return;
  filter({
    point: { ...view.point(x, y), region: state.region },
    km: state.filters.km || FIRST_KM,
  });
}

const loadGround = latest(
  (signal) => ask("map", { query: { region: state.region }, signal }),
  ({ dots, towns }) => {
    ground = { towns, dots: dots.map(([latitude, longitude]) => ({ latitude, longitude })) };
    fill($("map-hint"), "Pick a point to start from");
    fit(false);
  },
  () => fill($("map-hint"), "The map did not load"),
);

export function startMap() {
  if (!state.about.coordinates) return;
  $("atlas").hidden = false;
  listen(map, move, pick);
  $("zoom-in").onclick = () => view && glideTo(view.moved(0, 0, 2));
  $("zoom-out").onclick = () => view && glideTo(view.moved(0, 0, 0.5));
  $("zoom-fit").onclick = () => fit(true);
  new ResizeObserver(() => {
    view = view?.resized(map.clientWidth, map.clientHeight);
    fit(false);
  }).observe(map);
  on("region", () => {
    [view, ground, pins] = [null, NO_GROUND, []];
    loadGround();
  });
  on("list", showPins);
  on("filters theme", paint);
  on("pointedAt", () => {
    for (const { pin, place } of pins)
      pin.classList.toggle("lit", place.item_id === state.pointedAt);
  });
}
