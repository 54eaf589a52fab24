"""Who can reach the dashboard, and what its process loads."""

import socket
import subprocess
import sys
from urllib.parse import urlsplit

import pytest
import requests
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from adsee_engine.errors import InputError
from adsee_engine.workflows.serve import read_sign_in
from tests.dashboard.browser import open_page
from tests.dashboard.identity_provider import IdentityProvider
from tests.samples import add_ad, add_edit, rows, write

SETTINGS = """
[auth]
redirect_uri = "http://localhost:{port}/oauth2callback"
cookie_secret = "a secret for this test alone, of a good length"
client_id = "adsee"
client_secret = "secret"
server_metadata_url = "{provider}/.well-known/openid-configuration"
"""
ACCESS = '[access]\nemails = ["*@example.com"]\n'
IMPORT_EVERY_PAGE = """
import importlib, pkgutil, sys, dashboard
for module in pkgutil.walk_packages(dashboard.__path__, "dashboard."):
    importlib.import_module(module.name)
sys.exit("torch" in sys.modules)
"""


def test_no_page_imports_torch():
    assert subprocess.run([sys.executable, "-c", IMPORT_EVERY_PAGE]).returncode == 0


def test_by_default_it_answers_only_this_machine_and_its_own_pages(
    workspace, serve_dashboard, visit
):
    digest = add_ad(workspace, "a")
    url = serve_dashboard(workspace)
    page, asked = visit(url), []
    page.on("request", lambda request: asked.append(request.url))
    page.reload()
    source = page.locator(".picture img").first.get_attribute("src")
    assert {urlsplit(address).hostname for address in asked} <= {"127.0.0.1", None}
    with requests.Session() as client:
        client.trust_env = False
        assert (
            client.get(url + source).content == workspace.files.thumbnail_path(digest).read_bytes()
        )
        assert client.get(f"{url}/pictures/guess/full/{digest}").status_code == 404
        assert client.get(url, headers={"Host": "ads.example.com"}).status_code == 400
    with pytest.raises(InvalidStatus, match="403"):
        connect(f"ws{url[4:]}/_stcore/stream", origin="http://localhost:1", proxy=None)
    with pytest.raises(OSError):  # another loopback address, which a wildcard bind would answer
        socket.create_connection(("127.0.0.2", urlsplit(url).port), timeout=2)


def test_sign_in_settings_must_say_who_is_let_in(tmp_path):
    with pytest.raises(InputError, match="who may sign in"):
        read_sign_in(write(tmp_path / "sign-in.toml", SETTINGS))


def test_a_shared_dashboard_shows_nothing_before_sign_in_and_names_the_reviewer(
    workspace, serve_dashboard, visit, tmp_path
):
    add_ad(workspace, "a", title="Unreleased offer")
    add_edit(workspace, "a")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with IdentityProvider() as provider:
        settings = SETTINGS.format(port=port, provider=provider.url) + ACCESS
        url = serve_dashboard(workspace, port, sign_in=write(tmp_path / "sign-in.toml", settings))

        def sign_in(**person):
            provider.person, page = person, visit(url)
            assert "Unreleased" not in page.content()
            page.get_by_role("button", name="Sign in").click()
            return page

        for email, verified in (("a@example.com.example.org", True), ("a@example.com", False)):
            refused = sign_in(email=email, email_verified=verified)
            expect(refused.get_by_text("is not among")).to_be_visible()
            assert "Unreleased" not in refused.content()
        page = sign_in(email="reviewer@example.com", name="A Reviewer")
        open_page(page, "Review")
        page.get_by_role("button", name="Too slight").click()
        expect(page.get_by_text("Nothing is waiting")).to_be_visible()
        provider.shutdown()
    assert rows(workspace, "SELECT reviewer FROM reviews") == [
        ("A Reviewer <reviewer@example.com>",)
    ]
