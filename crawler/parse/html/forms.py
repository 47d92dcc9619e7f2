"""A page's sign-in form."""

from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawler import urls
from crawler.parse.document import Body, Lock, ParseOptions
from crawler.parse.html.tree import MENUS, decode_html, parse_tree, resolver_for

_NAME_TYPES = ("text", "email", "tel")
_FIELDS = (
    "textarea,input:not([type=hidden i],[type=submit i],[type=button i],[type=image i]"
    ",[type=checkbox i],[type=search i])"
)


class SignInForm(NamedTuple):
    """Where a form posts to, and the fields that it sends."""

    action: str | None  # None if it is malformed
    method: str
    encoding: str
    name_field: str | None
    password_field: str
    fields: list[tuple[str, str]]  # the others that a browser would send


def find_sign_in_form(body: Body) -> SignInForm | None:
    encoding, text = decode_html(body)
    tree = parse_tree(text)
    forms = [(form, form.css("input[type=password i][name]")) for form in tree.tags("form")]
    # A form that asks for a password twice makes an account.
    candidates = sorted((pair for pair in forms if pair[1]), key=lambda pair: len(pair[1]))
    if not candidates:
        return None
    form, (password, *_) = candidates[0]
    controls = form.css(":is(input,button,select)[name]:not([disabled])")
    before = controls[: next((n for n, c in enumerate(controls) if c == password), 0)]
    names = [_name(control) for control in before if _type(control) in _NAME_TYPES]
    buttons = [c for c in form.css("input,button") if _type(c) == "submit"][:1]
    sent = [c for c in controls if _is_sent(c) or c in buttons]
    resolver = resolver_for(body.url, encoding, ParseOptions(), tree.tags("base"))
    action = form.attributes.get("action")
    return SignInForm(
        action=resolver.split(action)[0] if action else body.url,
        method=(form.attributes.get("method") or "get").upper(),
        encoding="utf-8" if encoding.startswith("utf") else encoding,
        name_field=names[-1] if names else None,
        password_field=_name(password),
        fields=[(_name(control), _value(control)) for control in sent],
    )


def _name(control: LexborNode) -> str:
    return control.attributes.get("name") or ""


def _type(control: LexborNode) -> str:
    default = {"button": "submit", "select": "select"}.get(control.tag or "", "text")
    return (control.attributes.get("type") or default).lower()


def _is_sent(control: LexborNode) -> bool:
    return _type(control) in ("hidden", "select") or "checked" in control.attributes


def _value(control: LexborNode) -> str:
    if control.tag == "select":
        option = control.css_first("option[selected]") or control.css_first("option")
        return "" if option is None else option.attributes.get("value", option.text()) or ""
    return control.attributes.get("value", "on" if "checked" in control.attributes else "") or ""


def hidden_fields_of(tree: LexborHTMLParser) -> set[tuple[str, str]]:
    """The names and values that its forms would post unseen."""
    fields = tree.css("form[method=post i] input[type=hidden i]")
    return {(_name(field), _value(field)) for field in fields}


def lock_of(tree: LexborHTMLParser, url: str) -> Lock:
    """The form that a page has outside its menus. It takes the tree apart."""
    tree.strip_tags([*MENUS, "script", "style", "template", "dialog"])
    forms = [form for form in tree.tags("form") if form.css_first("input[type=password i]")]
    forms.sort(key=lambda form: len(form.css(_FIELDS)))  # a template's own asks for a name too
    if forms and _is_in_a_list(forms[0]):
        return Lock.NONE
    fields = (forms[0] if forms else tree).css(_FIELDS)
    passwords = [field for field in fields if _type(field) == "password"]
    # More fields than a name and a password make an account, or change one.
    if len(passwords) != 1 or len(fields) > 2:
        return Lock.NONE
    if passwords[0].attributes.get("autocomplete") == "new-password":
        return Lock.NONE
    if len(fields) == 1:
        return Lock.PASSWORD
    action = forms[0].attributes.get("action") if forms else None
    posts_to = urls.normalise(action, url) or "" if action else ""
    return Lock.TO_ITSELF if posts_to.partition("?")[0] == url.partition("?")[0] else Lock.SIGN_IN


def _is_in_a_list(form: LexborNode) -> bool:
    """A blog's list shows a protected post's form among other posts, which anybody may read."""
    post = form.parent
    while post is not None and post.tag != "article":
        post = post.parent
    beside = post.parent.iter() if post is not None and post.parent is not None else ()
    return sum(each.tag == "article" for each in beside) > 1
