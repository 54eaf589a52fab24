import sys

import pytest
from PIL import Image

from adsee_engine.weights.catalogue import DLIB_RECOGNISER
from adsee_engine.weights.fetch import model_folder
from tests.privacy.namespace import attempts_by, can_isolate

pytestmark = pytest.mark.skipif(not can_isolate(), reason="no network namespace can be made here")


def test_the_whole_loop_attempts_no_outside_connection(trained_workspace, ad_picture, tmp_path):
    model_folder(DLIB_RECOGNISER)  # training has fetched the rest
    Image.fromarray(ad_picture(0)).save(tmp_path / "new.png")
    (tmp_path / "new.csv").write_text(
        "ad_id,image,title,impressions,clicks\nnew,new.png,A title not read before,900,20\n"
    )
    command = [sys.executable, "-m", "tests.privacy.whole_loop", trained_workspace.folder]
    assert attempts_by(command, tmp_path) == {}


# These run inside the namespace, and the address is one that is reserved for examples.
@pytest.mark.parametrize(
    ("attempt", "counter"),
    [
        ("socket.create_connection(('192.0.2.1', 443))", "IpOutNoRoutes"),
        ("socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('192.0.2.1', 9))", "IpOutNoRoutes"),
        ("socket.getaddrinfo('example.invalid', 443)", "UdpNoPorts"),
        ("subprocess.run(['getent', 'hosts', 'example.invalid'])", "UdpNoPorts"),
    ],
)
def test_an_attempt_is_seen_even_if_its_error_is_swallowed(attempt, counter, tmp_path):
    script = f"import contextlib, socket, subprocess\nwith contextlib.suppress(OSError): {attempt}"
    assert counter in attempts_by([sys.executable, "-c", script], tmp_path)
