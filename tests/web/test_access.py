import pytest

TOKEN = "a made-up secret"
BEARER = {"Authorization": f"Bearer {TOKEN}"}


def naming(http, user, item, headers=None):
    """Every way in which a request can name or list stored users."""
    return [
        http.post("/recommend", json={"user": user}, headers=headers),
        http.post("/recommend", json={"group": [{"history": [item]}, user]}, headers=headers),
        http.post("/recommend", json={"group": [{"user": user}]}, headers=headers),
        http.post("/predict", json={"pairs": [[user, item]]}, headers=headers),
        http.post("/explain", json={"user": user, "item": item}, headers=headers),
        http.get("/history", params={"user": user}, headers=headers),
        http.get("/users", headers=headers),
    ]


def statuses(replies):
    return {reply.status_code for reply in replies}


@pytest.fixture
def pair(town_model, eateries):
    return town_model.data.users[0], eateries[0]["item_id"]


@pytest.mark.parametrize("loopback", [False, True])
def test_only_the_token_opens_stored_users(serve, town_file, pair, loopback):
    http = serve(town_file, loopback=loopback, token=TOKEN)
    assert statuses(naming(http, *pair, BEARER)) == {200}
    for wrong in "Bearer", f"Bearer {TOKEN}x", f"Basic {TOKEN}", "Bearer é".encode():
        assert statuses(naming(http, *pair, {"Authorization": wrong})) == {401}
    assert statuses(naming(http, *pair)) == {401}


def test_a_stranger_learns_nothing_of_stored_users(serve, town_file, town_model, pair):
    http, (user, item) = serve(town_file, loopback=False), pair
    real, invented = naming(http, user, item, BEARER), naming(http, "nobody", item, BEARER)
    assert statuses(real) == {403}
    assert [reply.text for reply in real] == [reply.text for reply in invented]
    replies = [
        http.post("/recommend", json={"history": {item: 5}}),
        http.post("/explain", json={"history": {item: 5}, "item": item}),
        *map(http.get, ["/about", "/health", "/regions", "/map", "/openapi.json", "/search?q=a"]),
    ]
    assert statuses(replies) == {200}
    told = "".join(reply.text for reply in replies)
    assert not any(stored in told for stored in town_model.data.users.series)


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "elsewhere.example"},
        {"Host": "127.0.0.1.elsewhere.example:8000"},
        {"Origin": "https://elsewhere.example"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"X-Forwarded-For": "192.0.2.1"},
    ],
)
def test_on_loopback_other_sites_and_proxies_reach_no_stored_user(http, pair, headers):
    assert statuses(naming(http, *pair, headers)) == {403}
    assert http.post("/recommend", json={}, headers=headers).status_code == 200


@pytest.mark.parametrize("host", ["localhost:8000", "127.0.0.1", "[::1]:8000"])
def test_on_loopback_this_machine_needs_no_token(http, pair, host):
    assert statuses(naming(http, *pair, {"Host": host, "Origin": f"http://{host}"})) == {200}
