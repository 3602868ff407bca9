// Giving and showing a rating, on whatever scale the data uses.

import { el } from "./dom.js";
import { state } from "./state.js";

const MOST_CHOICES = 11;

export const inStars = () => state.about.scale.high === 5 && state.about.scale.low >= 0;

export const onScale = (rating) =>
  Number.isFinite(rating) && rating >= state.about.scale.low && rating <= state.about.scale.high;

export const written = (rating) => `${rating}${inStars() ? "★" : ""}`;

function choices() {
  const { low, high } = state.about.scale;
  const spaced = (first, count) =>
    Array.from({ length: count }, (_, at) => first + ((high - first) * at) / (count - 1));
  if (inStars() && low <= 1) return spaced(1, 5);
  const whole = Number.isInteger(low) && Number.isInteger(high) && high - low < MOST_CHOICES;
  const rounded = (value) => Math.min(Math.max(Number(value.toPrecision(3)), low), high);
  return spaced(low, whole ? high - low + 1 : 5).map(rounded);
}

/** One tab stop. Arrows move along it, and Enter or a digit gives the rating. */
export function ratingControl(name, give, current = null) {
  const values = choices();
  const stars = inStars() && values.join() === "1,2,3,4,5";
  const start = values.includes(current) ? current : values[Math.round(0.75 * (values.length - 1))];
  const buttons = values.map((value) =>
    el(
      stars && current >= value ? "button.given" : "button",
      {
        type: "button",
        tabIndex: value === start ? 0 : -1,
        "aria-label": `${value} of ${values.at(-1)}`,
        "aria-pressed": value === current,
        // The second half of a double click on "Been there" lands here, and is no rating.
        onclick: ({ detail }) => detail < 2 && give(value),
      },
      stars ? "★" : String(value),
    ),
  );
  const onkeydown = (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const digit = /^\d$/.test(event.key) && !(event.ctrlKey || event.metaKey || event.altKey);
    if (step) buttons[buttons.indexOf(event.target) + step]?.focus();
    else if (digit) buttons[values.indexOf(Number(event.key))]?.click();
    else return;
    event.preventDefault();
  };
  const properties = { role: "toolbar", "aria-label": `Rate ${name}`, onkeydown };
  return el(`div.rating.${stars ? "stars" : "numbers"}`, properties, buttons);
}

export const focusRating = (within) => within?.querySelector('.rating [tabindex="0"]')?.focus();
