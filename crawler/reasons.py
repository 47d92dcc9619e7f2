"""What each reason of a finding means, and what to do about it. The rest are for skips."""

from crawler.model import Reason

EXPLANATIONS = {
    Reason.NOT_FOUND: (
        "The link leads to nothing.",
        "Correct the link, or restore or redirect the page.",
    ),
    Reason.HTTP_ERROR: ("The site answers with an error.", "Look in the server's log."),
    Reason.MISSING_ANCHOR: ("The page has no such anchor.", "Correct the fragment."),
    Reason.SOFT_404: (
        'The link leads to the site\'s "not found" page.',
        "Correct the link, and make the site answer 404.",
    ),
    Reason.INVALID_URL: ("No visitor can open this address.", "Rewrite the link."),
    Reason.REDIRECT_LOOP: ("The redirects never end.", "Mend the redirect rules."),
    Reason.BAD_REDIRECT: ("A redirect names no usable address.", "Mend the redirect rules."),
    Reason.NO_SUCH_HOST: ("The host name does not exist.", "Correct or remove the link."),
    Reason.CONNECTION_REFUSED: ("Nothing listens there.", "Check the port, or remove the link."),
    Reason.BAD_CERTIFICATE: ("Browsers reject the certificate.", "Tell the site's owner."),
    Reason.WRONG_CONTENT: (
        "A script, sheet or image is answered with something else.",
        "Correct its address or its integrity hash, or restore the file.",
    ),
    Reason.OUTSIDE_BASE: (
        "The link leaves out the path under which the site is published.",
        "Add the path, or make the link relative.",
    ),
    Reason.VANISHED: (
        "The address worked on the old site, so bookmarks and other sites may still lead to it.",
        "Redirect it to the page that took its place.",
    ),
    Reason.FORBIDDEN: ("No link may lead to this address.", "Link to the public address."),
    Reason.RATE_LIMITED: ("The host told us to slow down.", "Lower --rate, or use --cache."),
    Reason.BLOCKED: ("The host turns robots away.", "Try the link in a browser."),
    Reason.LOGIN_REQUIRED: ("The link needs a login.", "Sign in, or exclude the link."),
    Reason.UNAVAILABLE: ("The target is unavailable for now.", "Try again later."),
    Reason.TIMEOUT: ("No answer came in time.", "Try again later, or raise --timeout."),
    Reason.NETWORK: ("The connection failed.", "Try again later."),
    Reason.TOO_LARGE: ("The target is too large to read.", "Split it, or exclude it."),
    Reason.TOO_COMPLEX: (
        "The page is too complex to read.",
        "Look for tags that are never closed.",
    ),
    Reason.NEEDS_BUILD: (
        "Nothing in the sources answers the link, but an include, a plugin or a template may.",
        "Build the site, and audit the built folder.",
    ),
    Reason.UNDEFINED_REFERENCE: (
        "The label has no definition, so the brackets are shown as text.",
        "Define the label, or correct it.",
    ),
    Reason.EMPTY_LINK: (
        "The link or image has no target, as when that was deleted in a content system.",
        "Give it a new target, or remove it.",
    ),
    Reason.MOVED: ("The target has moved for good.", "Link to the new address."),
    Reason.REDIRECTS_TO_HOME: ("The link ends on a home page.", "Find where the content went."),
    Reason.WEAK_REDIRECT: (
        "An old address is redirected only for now, or in several steps.",
        "Redirect it straight to its page, with status 301.",
    ),
    Reason.MIXED_CONTENT: ("An https page loads this over http.", "Use https."),
    Reason.ORPHAN: ("No links lead to this page.", "Link to it, or remove it."),
    Reason.PRIVATE_ADDRESS: ("The link leads to a private address.", "Use the public address."),
    Reason.TRAP: (
        "The site can make such addresses without end.",
        "Mend a link that keeps growing, or exclude the addresses.",
    ),
}
FINDING_REASONS = tuple(EXPLANATIONS)

# For readers who never see a code.
_LABELS = {
    Reason.NOT_FOUND: "Missing",
    Reason.HTTP_ERROR: "Server error",
    Reason.MISSING_ANCHOR: "Missing section",
    Reason.SOFT_404: "Shows “not found”",
    Reason.INVALID_URL: "Bad address",
    Reason.REDIRECT_LOOP: "Endless redirect",
    Reason.NO_SUCH_HOST: "No such site",
    Reason.CONNECTION_REFUSED: "Site is down",
    Reason.OUTSIDE_BASE: "Lacks the site’s path",
    Reason.VANISHED: "Lost address",
    Reason.RATE_LIMITED: "Told to slow down",
    Reason.BLOCKED: "Refuses robots",
    Reason.LOGIN_REQUIRED: "Needs a login",
    Reason.TIMEOUT: "No answer",
    Reason.NETWORK: "No connection",
    Reason.NEEDS_BUILD: "Needs a build",
    Reason.MIXED_CONTENT: "Not secure",
    Reason.ORPHAN: "Not linked",
    Reason.TRAP: "Only sampled",
}


def label_of(reason: Reason) -> str:
    return _LABELS.get(reason) or reason.replace("-", " ").capitalize()
