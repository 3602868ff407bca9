// Looking up a stored user. Neither their history nor the token is ever saved.

import { ask, latest, useToken } from "./api.js";
import { $, el, fill } from "./dom.js";
import { visitTo } from "./person.js";
import { remember } from "./places.js";
import { state, update } from "./state.js";

const lookUp = latest(
  async (signal, user) => {
    useToken($("token").value.trim());
    return (await ask("history", { query: { user }, signal })).history;
  },
  (places, user) => {
    if (!$("guest").open) return;
    remember(places);
    const stored = places.map((place) => visitTo(place, place.rating, place.date));
    stored.sort((a, b) => b.rating - a.rating);
    $("guest").close();
    update({ guest: { user, stored, history: [], dismissed: [] } });
  },
  ({ status, message }) =>
    fill($("guest-fault"), status === 401 ? "That is not this server’s token." : message),
);

async function open() {
  fill($("guest-fault"));
  $("guest").showModal();
  if (state.about.stored_users !== "open") return;
  const { users } = await ask("users").catch(() => ({ users: [] }));
  const example = (user) =>
    el("button.link", { type: "button", onclick: () => lookUp(user) }, user);
  fill($("examples"), users.length && "Or try one of these:", users.map(example));
}

export function startGuest() {
  $("look-up").hidden = state.about.stored_users === "closed";
  $("token-field").hidden = state.about.stored_users !== "token";
  $("look-up").onclick = open;
  $("guest-cancel").onclick = () => $("guest").close();
  $("guest").onsubmit = (event) => {
    event.preventDefault();
    lookUp($("user").value.trim());
  };
  $("leave").onclick = () => {
    update({ guest: null });
    $("search").focus();
  };
}
