"""A stand-in for GitHub's GraphQL API, with as little of its schema as we use."""

import json

import graphql

from tests.sites import Reply

TOKEN = "dummy-token-Zx81kQ0pLm42"
_SCHEMA = graphql.build_schema("""
    type Query { repository(owner: String!, name: String!): Repository }
    type Repository {
        nameWithOwner: String!  isPrivate: Boolean!  isDisabled: Boolean!
        object(expression: String): Blob
        issueOrPullRequest(number: Int!): Thing
        discussion(number: Int!): Thing
        release(tagName: String!): Thing
    }
    type Blob { text: String  byteSize: Int }
    type Thing { id: ID }
""")


def project(name, objects=(), *, issues=0, releases=(), private=False):
    """`objects` maps git's names, such as `main:README.md`, to their text."""
    objects = dict(objects)
    roots = {name.partition(":")[0] + ":": None for name in objects}

    def git_object(_, expression):
        is_there = expression in objects or expression in roots
        text = objects.get(expression)
        return {"text": text, "byteSize": len(text or "")} if is_there else None

    def issue(_, number):
        if issues is None:
            raise PermissionError("FORBIDDEN")
        return _found(number <= issues and {"id": number})

    return {
        "nameWithOwner": name,
        "isPrivate": private,
        "isDisabled": False,
        "object": git_object,
        "issueOrPullRequest": issue,
        "discussion": issue,
        "release": lambda _, tagName: {"id": tagName} if tagName in releases else None,
    }


class Api:
    def __init__(self, projects):
        self.projects, self.queries = projects, []

    async def __call__(self, request):
        if request.headers.get("Authorization") != f"Bearer {TOKEN}":
            return Reply('{"message": "Bad credentials"}', 401, "application/json")
        sent = await request.json()
        self.queries.append(sent)
        root = {"repository": lambda _, owner, name: _found(self.projects.get(f"{owner}/{name}"))}
        result = graphql.graphql_sync(_SCHEMA, sent["query"], root, None, sent["variables"])
        errors = [{"type": error.message, "path": error.path} for error in result.errors or ()]
        return Reply(json.dumps({"data": result.data, "errors": errors}), type="application/json")


def _found(value):
    if not value:
        raise LookupError("NOT_FOUND")
    return value
