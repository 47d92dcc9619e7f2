"""The address guard: a link may lead to nothing more private than the start URL."""

from collections.abc import Iterable
from enum import IntEnum
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

_NAT64 = ip_network("64:ff9b::/96")


class Privacy(IntEnum):
    """How private an IP address is. A greater value is more private."""

    PUBLIC = 0
    PRIVATE = 1
    LOOPBACK = 2
    LINK_LOCAL = 3  # where cloud machines keep their credentials


def privacy_of(address: str) -> Privacy:
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        embedded = IPv4Address(ip.packed[-4:]) if ip in _NAT64 else ip.ipv4_mapped or ip.sixtofour
        ip = embedded or ip
    if ip.is_link_local:
        return Privacy.LINK_LOCAL
    if ip.is_loopback or ip.is_unspecified:  # connecting to 0.0.0.0 reaches this machine
        return Privacy.LOOPBACK
    return Privacy.PUBLIC if ip.is_global and not ip.is_multicast else Privacy.PRIVATE


class Guard:
    """Decides to which IP addresses the audit may connect."""

    def __init__(self, allow_private: bool) -> None:
        self._most = Privacy.LOOPBACK if allow_private else Privacy.PUBLIC
        self._typed: set[str] = set()

    def start_at(self, addresses: Iterable[str]) -> None:
        """Take note of the addresses of a host that the user typed."""
        addresses = set(addresses)
        # The least private counts, or a public site could widen its reach with one DNS record.
        privacy = min(map(privacy_of, addresses), default=Privacy.PUBLIC)
        if privacy is Privacy.LINK_LOCAL:
            self.allow(addresses)
            privacy = Privacy.PRIVATE
        self._most = max(self._most, privacy)

    def allow(self, addresses: Iterable[str]) -> None:
        """Let these through, and nothing else like them."""
        self._typed.update(addresses)

    def allows(self, address: str) -> bool:
        return address in self._typed or privacy_of(address) <= self._most
