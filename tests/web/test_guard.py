import pytest
from starlette.responses import PlainTextResponse
from starlette.testclient import TestClient

from rtrecog.errors import UserError
from rtrecog.web.guard import MAX_UPLOAD_BYTES, Guard, token_for

TOKEN = "0123456789abcdef"
UPLOAD_PATH = "/api/objects/upload"


def client(token=None):
    """In this process: no request leaves it, whatever its headers say."""
    return TestClient(Guard(PlainTextResponse("in"), token), base_url="http://localhost:8000")


@pytest.mark.parametrize("host", ["localhost:8000", "127.0.0.1:8000", "[::1]:8000", "localhost"])
def test_the_page_itself_gets_in(host):
    headers = {"Host": host, "Origin": f"http://{host}", "Sec-Fetch-Site": "same-origin"}
    assert client().post("/api/background", headers=headers).text == "in"


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.test:8000"},
        {"Host": "localhost.other.test"},
        {"Host": "other.test:8000", "Origin": "http://other.test:8000"},
        {"Origin": "http://other.test"},
        {"Origin": "http://localhost:8001"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
@pytest.mark.parametrize("method", ["GET", "POST"])
def test_another_site_is_refused(method, headers):
    assert client().request(method, "/api/picture.jpg", headers=headers).status_code == 403


def test_another_site_may_link_to_the_page_but_not_frame_or_embed_it():
    response = client().get("/", headers={"Sec-Fetch-Site": "cross-site"})
    assert response.text == "in"
    assert "frame-ancestors 'none'" in response.headers["content-security-policy"]
    assert response.headers["cross-origin-resource-policy"] == "same-origin"


@pytest.mark.parametrize("path", ["/api/state", "/api/picture.jpg", "/api/events", UPLOAD_PATH])
def test_a_token_covers_the_whole_api(path):
    for given, status in ((None, 401), (TOKEN[:-1], 401), (TOKEN, 200)):
        headers = {"Host": "station.test"} | ({"Authorization": f"Bearer {given}"} if given else {})
        assert client(TOKEN).get(path, headers=headers).status_code == status


def test_the_health_check_needs_no_token():
    assert client(TOKEN).get("/api/health").status_code == 200


def test_only_loopback_goes_without_a_token():
    assert [token_for(host, None) for host in ("127.0.0.1", "localhost", "::1")] == [None] * 3
    assert all(len(token_for(host, None)) >= 16 for host in ("0.0.0.0", "::", "", "station.test"))
    assert token_for("0.0.0.0", TOKEN) == TOKEN
    for weak in ("", "secret"):
        with pytest.raises(UserError, match="16 or more"):
            token_for("0.0.0.0", weak)


def test_a_body_over_the_limit_is_refused_unread():
    response = client().post(UPLOAD_PATH, headers={"Content-Length": str(MAX_UPLOAD_BYTES + 1)})
    assert (response.status_code, "500 MB" in response.text) == (413, True)
    assert client().post(UPLOAD_PATH, content=bytes(20_000)).status_code == 200
    assert client().post("/api/background", content=bytes(20_000)).status_code == 413
    assert client().post(UPLOAD_PATH, content=iter([b"of no stated length"])).status_code == 411
