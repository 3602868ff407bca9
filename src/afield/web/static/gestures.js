// What a pointer or a keyboard means on the map.

const SLIP_PIXELS = 5;
const STEP_PIXELS = 32;
const STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const ZOOMS = { "+": 1.6, "=": 1.6, "-": 1 / 1.6 };

/** `move(dx, dy, zoom)` and `pick(x, y)` are in pixels. A plain wheel still scrolls the page. */
export function listen(map, move, pick) {
  let [from, dragged] = [null, false];
  map.onpointerdown = (event) => ([from, dragged] = [event, false]);
  map.onpointerup = map.onpointercancel = () => (from = null);
  map.onpointermove = (event) => {
    if (!from || !event.buttons || !event.isPrimary) return;
    const [dx, dy] = [from.clientX - event.clientX, from.clientY - event.clientY];
    if (!dragged && Math.hypot(dx, dy) < SLIP_PIXELS) return;
    map.setPointerCapture(event.pointerId);
    [from, dragged] = [event, true];
    move(dx, dy, 1);
  };
  map.onclick = (event) => {
    if (!dragged && event.target.matches("canvas")) pick(event.offsetX, event.offsetY);
  };
  map.onwheel = (event) => {
    if (!event.ctrlKey) return;
    event.preventDefault();
    move(0, 0, Math.exp(-Math.sign(event.deltaY) * 0.12));
  };
  map.onkeydown = (event) => {
    const { key } = event;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (key in STEPS) move(...STEPS[key].map((step) => step * STEP_PIXELS), 1);
    else if (key in ZOOMS) move(0, 0, ZOOMS[key]);
    else if (key === "Enter" || key === " ") pick(map.clientWidth / 2, map.clientHeight / 2);
    else return;
    event.preventDefault();
  };
}
