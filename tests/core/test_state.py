"""The seen-set and the plan, with no sockets: answers go in, and jobs come out."""

import contextlib

import pytest

from crawler import Config, Reason
from crawler.core import plan
from crawler.core.graph import Node
from crawler.core.jobs import Need, Purpose, Response
from crawler.core.scope import Scope
from crawler.core.site import Site
from crawler.core.state import CrawlState
from crawler.core.store import PageStore
from crawler.parse.document import Document, Links, Role
from crawler.rules.media import Media
from crawler.rules.results import Failure, Fault, Reply, Skipped, Via, redirect

HOME, OTHER = "http://site.test/", "http://other.alt/"
SCOPE = Scope(Config(exclude=["private"])).with_site(HOME, "/")


def page(*hyperlinks, anchored=()):
    links = Links({Role.HYPERLINK: hyperlinks}, {Role.FRAGMENT: anchored})
    return Response(Reply(200, Media.HTML), Document(links))


def asked(jobs):
    return {job.url: (job.attempt.method, job.need) for job in jobs}


@pytest.fixture
def crawl_from():
    with contextlib.closing(PageStore()) as store:
        yield lambda answer: CrawlState(Site(SCOPE, start_pages={HOME: answer}), store)


def test_each_url_is_asked_for_once(crawl_from):
    state = crawl_from(page(HOME + "a", HOME + "a", OTHER, HOME + "private"))
    own, other = state.next_round()
    assert asked([own, other]) == {HOME + "a": ("GET", Need.LINKS), OTHER: ("GET", Need.STATUS)}
    assert state.record(own, page(HOME, OTHER)) == []
    assert state.record(other, Response(Reply(200, via=Via.HEAD))) == state.next_round() == []


def test_a_later_link_can_need_more_of_a_url(crawl_from):
    state = crawl_from(page(HOME + "a", OTHER))
    own, other = state.next_round()
    state.record(other, Response(Reply(200, Media.HTML, Via.HEAD)))
    following = state.record(own, page(OTHER, anchored=[(OTHER, ["x"])]))
    assert asked(following) == {OTHER: ("GET", Need.ANCHORS)}


def test_a_later_anchor_is_looked_for_where_a_redirect_has_led(crawl_from):
    state = crawl_from(page(HOME + "a", HOME + "out"))
    own, out = state.next_round()
    (other,) = state.record(out, Response(redirect(302, OTHER)))
    state.record(other, Response(Reply(200, Media.HTML, Via.HEAD)))
    following = state.record(own, page(HOME + "out", anchored=[(HOME + "out", ["x", "y"])]))
    assert asked(following) == {OTHER: ("GET", Need.ANCHORS)}


def test_a_failure_behind_a_redirect_that_only_head_saw_is_held_back_and_asked_again(crawl_from):
    state = crawl_from(page(OTHER))
    (first,) = state.next_round()
    (second,) = state.record(first, Response(redirect(302, OTHER + "no-head", Via.HEAD)))
    state.record(second, Response(Reply(404)))
    assert state.newly_settled() == []
    (again,) = state.next_round()
    assert (again.url, again.attempt.method, again.purpose) == (OTHER, "GET", Purpose.SECOND_TRY)
    state.record(again, Response(redirect(302, OTHER + "no-head")))
    assert [node.url for node in state.newly_settled()] == [OTHER]
    assert state.next_round() == []


def test_a_redirect_is_settled_by_the_answer_at_its_end_and_no_other_wakes_the_stream(crawl_from):
    state = crawl_from(page(HOME + "old", HOME + "a"))
    old, unrelated = state.next_round()
    (new,) = state.record(old, Response(redirect(301, HOME + "new")))
    assert state.newly_settled() == []
    state.record(unrelated, page())
    assert not state.may_have_settled.is_set()
    state.record(new, page())
    assert state.may_have_settled.is_set()
    assert [node.url for node in state.newly_settled()] == [HOME + "old"]


@pytest.mark.parametrize(
    ("url", "fields", "need"),
    [
        (HOME + "a", {"roles": Role.HYPERLINK, "admitted": True}, Need.LINKS),
        (HOME + "a.css", {"roles": Role.STYLESHEET}, Need.LINKS),
        (HOME + "a.png", {"roles": Role.IMAGE}, Need.STATUS),
        (OTHER + "a.css", {"roles": Role.STYLESHEET}, Need.STATUS),
        (OTHER + "a.js", {"roles": Role.IMAGE | Role.INTEGRITY}, Need.DIGEST),
        (OTHER + "a", {"roles": Role.HYPERLINK, "needs_anchors": True}, Need.ANCHORS),
        (OTHER + "a.zip", {"roles": Role.HYPERLINK, "needs_anchors": True}, Need.STATUS),
    ],
)
def test_what_a_url_needs(url, fields, need):
    assert plan.need_of(Node(0, url, 1, **fields), SCOPE) is need


@pytest.mark.parametrize(
    ("url", "roles", "answer"),
    [
        (HOME + "a", Role.HYPERLINK, None),
        (HOME + "a", Role.ACTS, Skipped(Reason.ACTION)),
        (HOME + "a", Role.ACTS | Role.HYPERLINK, None),
        (HOME + "private", Role.HYPERLINK, Skipped(Reason.EXCLUDED)),
        ("zoommtg://join", Role.HYPERLINK, Skipped(Reason.SCHEME)),
        ("mailto:nobody", Role.HYPERLINK, Failure(Fault.INVALID_CONTACT)),
    ],
)
def test_what_needs_no_request(url, roles, answer):
    assert plan.answer_without_request(Node(0, url, 1, roles=roles), SCOPE) == answer


def test_a_folder_that_was_asked_for_before_any_link_named_its_anchor_is_asked_again(crawl_from):
    state = crawl_from(page(HOME + "a", OTHER))
    own, folder = state.next_round()
    state.record(folder, Response(Reply(200, Media.FOLDER)))
    following = state.record(own, page(OTHER, anchored=[(OTHER, ["usage"])]))
    assert asked(following) == {OTHER: ("GET", Need.ANCHORS)}
