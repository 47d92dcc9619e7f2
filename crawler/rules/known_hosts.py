"""All that is particular to named hosts, with the source of each fact.

A name covers its subdomains. A source such as `owner/name#12` is a thread on GitHub. Facts go
stale, so none of these makes a link broken without a probe.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from crawler import urls


class Lookup(NamedTuple):
    """Where to ask about a link whose page answers 200 whether or not the thing exists."""

    link: str  # a regex for the URL after its scheme, whose group is the thing's id
    ask: str  # the URL that knows, with `{}` for the id
    example: str  # an id that exists
    made_up: str  # and one that does not
    denial: str  # what "no" means, for the report
    says_no: str = ""  # a regex for an answer that means "no" though its status is 200


class Facts(NamedTuple):
    """What is known of one host."""

    source: str = ""
    is_reserved: bool = False  # for examples, or for use inside one network
    hides_from_robots: bool = False  # its errors, even 404, say nothing of what a visitor sees
    shuts_its_port: bool = False  # in place of answering 429
    vouches: bool = False  # it redirects only what is registered with it
    rate: float = 0  # the most requests a second; every host that has look-ups needs one
    advice: str = ""  # for when it turns us away
    lookups: tuple[Lookup, ...] = ()  # each is tried if those before it cannot tell
    needs_a_browser: str = ""  # a regex for the paths of which only a script tells the truth
    sends_missing_up: str = ""  # a regex for the paths that redirect to a parent if they are gone
    graphql: str = ""  # the API that answers for its repositories, given a token
    serves_files_of: str = ""  # a forge, by the same owners and names
    copies: str = ""  # where to ask for archived copies
    anchor_prefix: str = ""  # of the anchors that its users write, which a script takes off
    script_anchors: str = ""  # a regex for those that only its scripts make
    embedded_anchors: str = ""  # a regex that finds those that stand only in a page's data


_MODEST_RATE = 10  # for the look-ups of a host that states no limit, or a higher one
_YOUTUBE_HOST = r"(?:www\.|m\.|music\.)?youtube(?:-nocookie)?\.com/"
_VIDEO = (
    rf"(?:{_YOUTUBE_HOST}"
    r"(?:watch\?(?:[^#]*&)?v=|(?:embed|shorts|live|v)/(?!videoseries|live_stream))|youtu\.be/)"
    r"([\w-]{1,11})(?![\w-])"  # a shorter id was cut off
)
_OEMBED = "https://www.youtube.com/oembed?format=json&url=https://www.youtube.com/"
_YOUTUBE = Facts(
    "lycheeverse/lychee#214 and #906, TheTechRobo/youtubevideofinder#116, iamcal/oembed#598",
    rate=_MODEST_RATE,
    lookups=(
        # The first gives 401 if embedding is forbidden; the second may outlive a closed account.
        *(
            Lookup(_VIDEO, ask, "jNQXAC9IVRw", "crawlerprob", "the video is not available")
            for ask in (_OEMBED + "watch%3Fv%3D{}", "https://img.youtube.com/vi/{}/0.jpg")
        ),
        Lookup(
            rf"{_YOUTUBE_HOST}(?:playlist|embed/videoseries)\?(?:[^#]*&)?list=(PL[\w-]+)",
            _OEMBED + "playlist%3Flist%3D{}",
            "UU4QobU6STFB0P71PMvOGN5A",  # the uploads of that video's channel
            "PLcrawlerprobe00000000000000000000",
            "the playlist is not available",
        ),
    ),
)
_DISCORD = Facts(
    "precogly/precogly#263, aiko-chan-ai/discord.js-selfbot-v13#575",
    rate=_MODEST_RATE,
    lookups=(
        Lookup(
            r"(?:www\.)?(?:discord\.gg(?:/invite)?|discord(?:app)?\.com/invite)/([\w-]+)/?(?:\?|$)",
            "https://discord.com/api/v10/invites/{}",
            "discord-developers",
            "crawlerprobe0none",
            "the invite is unknown or has expired",
        ),
    ),
)
_BADGES = Facts(
    "badges/shields#8764, #9852 and #11479",
    rate=_MODEST_RATE,
    lookups=(
        Lookup(
            r"img\.shields\.io/(?!.*(?i:not.{1,3}found))(.+)",  # a badge may say so on purpose
            "https://img.shields.io/{}",
            "badge/build-passing-green",
            "crawlerprobe/none",
            'the badge says "not found"',
            says_no=r"not found",
        ),
    ),
)
_CRATES = Facts(
    "Rust's RFC 3463",
    rate=1,
    lookups=(
        Lookup(
            r"crates\.io/crates/([\w-]+)/?(?:\?|$)",
            "https://crates.io/api/v1/crates/{}",
            "serde",
            "crawlerprobe-none",
            "there is no such crate",
        ),
    ),
)
_GITHUB = Facts(
    "nextstrain/augur#1808, Azure/azure-sdk-tools#6196, torrust/torrust-tracker#2255,"
    " sphinx-doc/sphinx#9435, and the anchors of links to it in public repositories",
    sends_missing_up=r"/[^/]+/[^/]+/wiki/.",
    advice="GITHUB_TOKEN, if it is not set yet, lets its API answer for most links",
    graphql="https://api.github.com/graphql",
    script_anchors=(
        r"(?i:readme)|[\w-]+-ov-file|L\d+(?:C\d+)?(?:-L?\d+(?:C\d+)?)?|diff-[0-9a-f]+[LR\d-]*"
        r"|(?:issue|event|pullrequestreview|discussion|(?:issue|commit|discussion|gist)comment)-\d+"
        r"|(?:discussion_)?r\d+|ref-(?:issue|pullrequest|commit)-\w+|step:\d+:\d+|summary-\d+"
    ),
    embedded_anchors=r'(?:id=\\"user-content-|"anchor":")([^"\\]{1,300})',
)
_WIKIMEDIA = Facts(
    "IsraelHikingMap/Site#1573, deltachat/deltachat-pages#1200",
    advice="it asks robots for a contact address, which --contact gives",
)
_WALLED = Facts(
    "dkhamsing/awesome_bot#165, patrickdemooij9/SeoToolkit.Umbraco#238,"
    " linkchecker/linkchecker#525",
    hides_from_robots=True,
)

# GitLab, Gitea and GitHub Enterprise run under any name, so this row holds for all hosts.
ANY_HOST = Facts(
    "sphinx-doc/sphinx#9435, lycheeverse/lychee#1729, IntersectMBO/ouroboros-consensus#902",
    sends_missing_up=r".+/-/(?:blob|tree|raw|wikis)/.",
    anchor_prefix="user-content-",
    script_anchors=r"L(\d{1,9})(?:C\d+)?(?:-L?(\d{1,9})(?:C\d+)?)?",  # a line, or a range of them
)
_ROWS = {
    "example example.com example.net example.org test invalid": Facts("RFC 2606", is_reserved=True),
    "local": Facts("RFC 6762", is_reserved=True),
    "home.arpa": Facts("RFC 8375", is_reserved=True),
    "internal": Facts("ICANN's board resolution 2024.07.29.06", is_reserved=True),
    "facebook.com linkedin.com twitter.com x.com": _WALLED,
    "wikipedia.org wikimedia.org wikidata.org wiktionary.org mediawiki.org": _WIKIMEDIA,
    "youtube.com youtube-nocookie.com youtu.be": _YOUTUBE,
    "discord.gg discord.com discordapp.com": _DISCORD,
    "img.shields.io": _BADGES,
    "crates.io": _CRATES,
    "slack.com": Facts("opencollective/opencollective#7023", needs_a_browser=r".*/shared_invite/."),
    "doi.org": Facts("gjtorikian/html-proofer#629, the DOI proxy's documentation", vouches=True),
    "github.com": _GITHUB,
    "raw.githubusercontent.com": Facts(
        "tcort/markdown-link-check#351", serves_files_of="github.com"
    ),
    "archive.org": Facts(
        "hartator/wayback-machine-downloader#264, edgi-govdata-archiving/wayback#137",
        shuts_its_port=True,
        copies="https://archive.org/wayback/available",
    ),
}
_BY_NAME = {name: facts for names, facts in _ROWS.items() for name in names.split()}
_NOTHING_KNOWN = Facts()
ARCHIVE = _BY_NAME["archive.org"]


def facts_of(url: str) -> Facts:
    return _facts_of(urls.origin_of(url))


def is_this_machine(host: str) -> bool:
    return re.fullmatch(r"(?:.*\.)?localhost|127\.[\d.]+|0\.0\.0\.0|::1?", host) is not None


@lru_cache(maxsize=1024)
def _facts_of(origin: str) -> Facts:
    labels = urls.host_of(origin + "/").rsplit(".", 3)
    domains = (".".join(labels[-count:]) for count in (3, 2, 1))
    return next((_BY_NAME[domain] for domain in domains if domain in _BY_NAME), _NOTHING_KNOWN)
