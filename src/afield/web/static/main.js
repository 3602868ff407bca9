// Starts each part of the page, once the server has said what its data holds.

import { ask } from "./api.js";
import { startControls } from "./controls.js";
import { startGuest } from "./guest.js";
import { startHistory } from "./history.js";
import { showTrouble, startList } from "./list.js";
import { startMap } from "./map.js";
import { startPassport } from "./passport.js";
import { startRegion } from "./region.js";
import { startSaving } from "./saved.js";
import { startSearch } from "./search.js";
import { update } from "./state.js";
import { startTheme } from "./theme.js";
import { startTransfer } from "./transfer.js";

async function start() {
  try {
    const [about, { regions }] = await Promise.all([ask("about"), ask("regions")]);
    update({ about, regions });
  } catch (error) {
    return showTrouble("afield could not start", error.message, "Try again", () =>
      location.reload(),
    );
  }
  startSaving();
  startHistory();
  startTransfer();
  startSearch();
  startGuest();
  startControls();
  startRegion();
  startMap();
  startPassport();
  startList();
  document.body.classList.remove("starting");
}

startTheme();
start();
