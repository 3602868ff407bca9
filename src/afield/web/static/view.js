// The part of the earth that the map shows. Over one region, it is as good as flat.

const KM_PER_DEGREE = 111.2;
const [CLOSEST, WIDEST] = [0.002, 5]; // km per pixel
const MARGIN_PIXELS = 36;
const LEAST_KM = 3;

const wrapped = (degrees) => ((degrees + 540) % 360) - 180;

export class View {
  constructor(latitude, longitude, kmPerPixel, width, height) {
    Object.assign(this, { width, height, longitude: wrapped(longitude) });
    this.latitude = Math.min(Math.max(latitude, -89), 89);
    this.kmPerPixel = Math.min(Math.max(kmPerPixel, CLOSEST), WIDEST);
    this.down = KM_PER_DEGREE / this.kmPerPixel;
    this.across = this.down * Math.cos((this.latitude * Math.PI) / 180);
  }

  /** The closest view of `points`, with `km` to spare on every side. */
  static fitting(points, km, width, height) {
    const trial = new View(points[0].latitude, points[0].longitude, 1, 0, 0);
    const spots = points.map((point) => trial.pixel(point));
    const [[left, right], [top, bottom]] = [0, 1].map((axis) => {
      const values = spots.map((spot) => spot[axis]);
      return [Math.min(...values) - km, Math.max(...values) + km];
    });
    const { latitude, longitude } = trial.point((left + right) / 2, (top + bottom) / 2);
    const needed = (span, pixels) => Math.max(span, LEAST_KM) / (pixels - 2 * MARGIN_PIXELS);
    const scale = Math.max(needed(right - left, width), needed(bottom - top, height));
    return new View(latitude, longitude, scale, width, height);
  }

  pixel({ latitude, longitude }) {
    return [
      this.width / 2 + wrapped(longitude - this.longitude) * this.across,
      this.height / 2 - (latitude - this.latitude) * this.down,
    ];
  }

  point(x, y) {
    return {
      latitude: Math.min(Math.max(this.latitude - (y - this.height / 2) / this.down, -90), 90),
      longitude: wrapped(this.longitude + (x - this.width / 2) / this.across),
    };
  }

  holds([x, y], inset = 0) {
    return x >= inset && y >= inset && x <= this.width - inset && y <= this.height - inset;
  }

  moved(dx, dy, zoom = 1) {
    const { latitude, longitude } = this.point(this.width / 2 + dx, this.height / 2 + dy);
    return new View(latitude, longitude, this.kmPerPixel / zoom, this.width, this.height);
  }

  resized(width, height) {
    return new View(this.latitude, this.longitude, this.kmPerPixel, width, height);
  }

  /** A `share` of the way to another view. */
  towards(other, share) {
    const [x, y] = this.pixel(other);
    const zoom = (this.kmPerPixel / other.kmPerPixel) ** share;
    return this.moved((x - this.width / 2) * share, (y - this.height / 2) * share, zoom);
  }
}
