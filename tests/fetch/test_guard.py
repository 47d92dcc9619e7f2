import pytest

from crawler.fetch.http.guard import Guard

PUBLIC = ["8.8.8.8", "2606:4700::1111"]
PRIVATE = ["10.1.2.3", "192.168.0.1", "100.64.0.1", "fd00::1", "::ffff:10.0.0.1", "64:ff9b::a00:1"]
LOOPBACK = ["127.9.9.9", "::1", "0.0.0.0", "::", "::ffff:127.0.0.1"]
LINK_LOCAL = ["169.254.1.1", "fe80::1", "::ffff:169.254.1.1"]


@pytest.mark.parametrize(
    ("start", "allow_private", "allowed"),
    [
        ([], False, PUBLIC),
        (["8.8.8.8"], False, PUBLIC),
        (["8.8.8.8", "127.0.0.1"], False, PUBLIC),
        (["10.0.0.1"], False, PUBLIC + PRIVATE),
        (["127.0.0.1"], False, PUBLIC + PRIVATE + LOOPBACK),
        (["8.8.8.8"], True, PUBLIC + PRIVATE + LOOPBACK),
        (["169.254.1.1"], False, [*PUBLIC, *PRIVATE, "169.254.1.1"]),
    ],
)
def test_links_lead_to_nothing_more_private_than_the_start(start, allow_private, allowed):
    guard = Guard(allow_private)
    guard.start_at(start)
    assert list(filter(guard.allows, PUBLIC + PRIVATE + LOOPBACK + LINK_LOCAL)) == allowed
