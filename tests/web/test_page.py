"""The whole journey, in real Chromium."""

import csv
import json

import polars as pl
import pytest
from playwright.sync_api import expect

import afield
from afield.cli import run
from afield.demo.town import make_town

MARKUP = '=1+1 <img src=x onerror="throw 1">, <b>Café</b>'


def settled(page):
    expect(page.locator("#suggestions")).to_have_attribute("aria-busy", "false")
    return page.locator("#list h3").all_text_contents()


def expect_list(page, model, **fields):
    expect(page.locator(".card h3")).to_have_text(model.recommend(**fields)["name"].to_list())
    settled(page)


def rate(page, name, rating):
    page.fill("#search", name)
    control = page.locator("#found").get_by_role("toolbar", name=f"Rate {name}", exact=True)
    control.get_by_role("button", name=f"{rating} of").click()
    expect(page.locator(".chip").first).to_contain_text(name)


def sent_by(page, action):
    with page.expect_request("**/recommend") as sent:
        action()
    settled(page)
    return sent.value.post_data_json


def test_a_newcomer_rates_turns_the_dial_and_comes_back(visit, http, town_model, eateries):
    page = visit(http)
    assert settled(page)
    expect(page.locator("#welcome")).to_be_visible()
    history = {eateries[0]["name"]: 5, eateries[1]["name"]: 2}
    for name, rating in history.items():
        rate(page, name, rating)
    expect_list(page, town_model, history=history)
    expect(page.locator(".pin")).to_have_count(10)
    tried = page.locator(".stamp.tried").all_text_contents()
    assert set(tried) == {*eateries[0]["kinds"], *eateries[1]["kinds"]}
    assert page.locator(".stamp.unexplored").count()

    page.fill("#adventure", "1")
    expect_list(page, town_model, history=history, adventure=1)
    best = town_model.recommend(history=history, adventure=1).row(0, named=True)
    card = page.locator(".card").first
    for fact in best["reasons"][0], best["reasons"][-1], f"{best['prediction']:.1f}★", " km", "%":
        expect(card).to_contain_text(fact)

    card.get_by_text("Not for me").click()
    fields = {"history": history, "adventure": 1, "exclude": best["item_id"]}
    expect_list(page, town_model, **fields)
    history[card.get_attribute("data-item")] = 4
    card.get_by_text("Been there").click()
    card.get_by_role("button", name="4 of 5").click()
    expect_list(page, town_model, **fields)

    page.reload()
    expect(page.locator(".chip")).to_have_count(3)
    expect_list(page, town_model, **fields)


def test_filters_and_a_point_on_the_map(visit, http, town_model, eateries):
    page = visit(http)
    rate(page, eateries[0]["name"], 5)
    settled(page)
    page.select_option("#price", "2")
    page.select_option("#day", "Friday")
    settled(page)
    sent = sent_by(page, lambda: page.click("#map canvas", position={"x": 60, "y": 60}))
    assert (sent["max_price"], sent["open_at"], sent["within_km"]) == (2, "Friday 19:00", 2)
    assert sent["near"] == pytest.approx([eateries[0]["latitude"], eateries[0]["longitude"]], 0.01)
    page.select_option("#km", "25")
    sent = sent_by(page, lambda: page.select_option("#category", "Pizza"))
    assert sent["category"] == "Pizza"
    expect_list(page, town_model, **sent)

    page.fill("#time", "05:00")
    page.select_option("#km", "1")
    expect(page.locator("#trouble")).to_contain_text("No place passes the filters")
    page.click("text=Clear the filters")
    expect_list(page, town_model, history={eateries[0]["name"]: 5})


def test_a_keyboard_alone_on_a_dark_phone(visit, http, town_model, eateries):
    page = visit(http, viewport={"width": 340, "height": 700}, color_scheme="dark")
    settled(page)

    def tab_to(selector):
        for _ in range(80):
            if page.evaluate("(x) => document.activeElement.matches(x)", selector):
                return
            page.keyboard.press("Tab")
        pytest.fail(f"Tab never reaches {selector}")

    tab_to("#search")
    page.keyboard.insert_text(eateries[0]["name"])
    expect(page.locator("#found b").first).to_have_text(eateries[0]["name"])
    for key in "ArrowDown", "ArrowRight", "Enter":
        page.keyboard.press(key)
    expect(page.locator(".chip")).to_contain_text("5★")
    tab_to("#adventure")
    page.keyboard.press("Home")
    expect_list(page, town_model, history={eateries[0]["name"]: 5}, adventure=0)
    tab_to(".card .quiet")
    page.keyboard.press("Enter")
    sent_by(page, lambda: page.keyboard.press("2"))
    expect(page.locator(".card").first).to_be_focused()
    assert page.evaluate("document.documentElement.scrollWidth") == 340
    tab_to("#map")
    assert "near" in sent_by(page, lambda: page.keyboard.press("Enter"))

    expect(page.locator("body")).to_have_css("background-color", "rgb(21, 24, 22)")
    page.press("#theme", "Enter")
    expect(page.locator("body")).to_have_css("background-color", "rgb(248, 243, 234)")


def test_a_stored_user_needs_the_token_and_is_never_saved(visit, serve, town_file, town_model):
    page, user = visit(serve(town_file, loopback=False, token="made-up")), town_model.data.users[4]
    page.click("#look-up")
    page.fill("#user", user)
    page.press("#user", "Enter")
    expect(page.locator("#guest-fault")).to_contain_text("token")
    page.fill("#token", "made-up")
    page.press("#token", "Enter")
    expect_list(page, town_model, user=user)
    saved = page.evaluate("JSON.stringify(localStorage)")
    assert user not in saved and "made-up" not in saved
    page.click("#leave")
    expect(page.locator(".chip")).to_have_count(0)


def test_a_late_answer_is_dropped_and_a_failure_can_be_retried(visit, http, town_model, eateries):
    page, history = visit(http), {eateries[0]["name"]: 5}
    rate(page, eateries[0]["name"], 5)
    expect_list(page, town_model, history=history)
    # This answer arrives whole although it was cancelled, as one already on its way does.
    page.evaluate("""() => {
        const fetched = fetch;
        window.fetch = async (address, options) => {
            window.fetch = fetched;
            const body = await (await fetched(address, { ...options, signal: null })).json();
            await new Promise((resume) => (window.release = resume));
            return { ok: true, json: () => body };
        };
    }""")
    page.fill("#adventure", "0.6")
    page.select_option("#category", "Pizza")
    expect_list(page, town_model, history=history, adventure=0.6, category="Pizza")
    shown = settled(page)
    page.evaluate("""async () => {
        const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));
        while (!window.release) await pause(10);
        release();
        await pause(200);
    }""")
    assert settled(page) == shown

    page.route("**/recommend", lambda route: route.abort(), times=1)
    page.select_option("#category", "")
    expect(page.locator("#trouble")).to_contain_text("not answering")
    page.click("text=Try again")
    expect_list(page, town_model, history=history, adventure=0.6)


def test_markup_stays_text_and_the_history_goes_out_and_back(
    visit, serve, town_file, eateries, tmp_path, capsys
):
    odd, path = eateries[0]["item_id"], tmp_path / "renamed.afield"
    model = afield.Recommender.load(town_file)
    model.update(items=pl.DataFrame({"item_id": [odd], "name": [MARKUP]})).save(path)
    page = visit(serve(path))
    rate(page, MARKUP, 5)
    rate(page, eateries[1]["name"], 1)
    expect_list(page, model, history={odd: 5, eateries[1]["item_id"]: 1})
    assert page.locator("main img").count() == 0
    shown = settled(page)
    with page.expect_download() as download:
        page.click("#export")
    download.value.save_as(exported := tmp_path / "history.csv")
    rows = list(csv.reader(exported.read_text().splitlines()))
    assert [rows[0], rows[2]] == [
        ["item_id", "name", "rating", "date"],
        [odd, f"'{MARKUP}", "5", ""],
    ]
    assert run(["recommend", str(path), "--history", str(exported), "--format", "json"]) == 0
    assert [row["name"] for row in json.loads(capsys.readouterr().out)] == shown

    page.click("#clear")
    expect(page.locator(".chip")).to_have_count(0)
    with exported.open("a") as file:
        file.write(f",zzzz,5,\n{eateries[2]['item_id']},,11,\n")
    page.set_input_files("#file", exported)
    expect(page.locator("#toast")).to_contain_text("Imported 2 places. Skipped 1 not found")
    expect(page.locator(".card h3")).to_have_text(shown)


def test_bare_ratings_out_of_ten(visit, serve, town, tmp_path):
    ratings = town.table().select("user_id", "item_id", rating=pl.col("rating") * 2)
    model = afield.Recommender("baseline").fit(afield.read(ratings))
    model.save(tmp_path / "bare.afield")
    page, item = visit(serve(tmp_path / "bare.afield")), ratings["item_id"][0]
    lost = {"history": [{"item": "zzzz", "name": "Gone", "rating": 3}, None]}
    page.evaluate("(x) => localStorage.setItem('afield.person', x)", json.dumps(lost))
    page.reload()
    expect(page.locator(".chip.lost")).to_contain_text("Gone")
    rate(page, item, 9)
    expect_list(page, model, history={item: 9})
    expect(page.locator(".expected").first).to_contain_text("/10")
    for control in "#atlas", "#km", "#day", "#price":
        expect(page.locator(control)).to_be_hidden()


def test_several_regions_show_one_at_a_time(visit, serve, tmp_path):
    model = afield.Recommender("baseline").fit(make_town(1_500, regions=3).dataset())
    model.save(tmp_path / "regions.afield")
    page = visit(serve(tmp_path / "regions.afield"))

    def regions_listed():
        settled(page)
        items = page.locator("#list > li").evaluate_all("(all) => all.map((x) => x.dataset.item)")
        return {model.data.catalog.region[model.data.catalog.ids.code(item)] for item in items}

    assert regions_listed() == {0}
    page.select_option("#region", "2")
    assert regions_listed() == {2}
    page.locator(".starter").first.get_by_role("button", name="5 of 5").click()
    page.reload()
    assert regions_listed() == {2}
    expect(page.locator("#region")).to_have_value("2")
    expect(page.locator(".pin")).to_have_count(10)


def test_the_api_page_tries_a_route(visit, http):
    page = visit(http, "/docs")
    route = page.locator("details", has_text="POST /recommend")
    route.locator("summary").click()
    expect(route).to_contain_text("max_per_chain")
    route.get_by_text("Send").click()
    expect(route.locator("pre")).to_contain_text('"chance_liked"')
