"""The pages in which the API server hands out a long list. Together they are one dump."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from lab.formats.documents import Place
from lab.formats.kubernetes.sections import Section, whole
from lab.model.trace import Caveat


@dataclass(frozen=True)
class Paged:
    """One document, or the pages of one list."""

    pages: list[Place]

    @property
    def is_list(self) -> bool:
        value = self.pages[0].value
        return isinstance(value, list) or "items" in value

    @property
    def gap(self) -> Place | None:
        """A page whose next one is missing. Nothing in a list tells that its first page is."""
        sizes = {_following(page): len(page.at("items").value or ()) for page in self.pages if _version(page)}
        # A page and those after it hold what the page before it says is remaining.
        reached = {following + size for following, size in sizes.items() if following is not None}
        has_last = not all(map(_continues, self.pages))
        for page in filter(_continues, self.pages):
            if not has_last if (following := _following(page)) is None else following not in reached:
                return page
        return None


def paged(documents: Sequence[Place]) -> list[Paged]:
    """All pages of a list have its kind and its `resourceVersion`."""
    continued = {_version(each) for each in documents if _continues(each)}
    lists: dict[object, list[Place]] = {}
    for each in documents:
        version = _version(each) if continued else None
        lists.setdefault(version if version and version in continued else id(each), []).append(each)
    return [Paged(pages) for pages in lists.values()]


def missing_pages(lists: Sequence[Paged]) -> Iterator[Caveat]:
    for page in filter(None, (each.gap for each in lists)):
        message = (
            f"{page.position}: this list has `metadata.continue`, and its next page is missing, so objects are left "
            "out; add that page, or use `kubectl get`, which fetches them all"
        )
        yield Caveat("missing-page", "a missing page of a list", message)


def _metadata(document: Place) -> dict[str, Any]:
    value = document.value
    metadata = value.get("metadata") if isinstance(value, dict) and isinstance(value.get("items"), list) else None
    return metadata if isinstance(metadata, dict) else {}


def _version(document: Place) -> tuple[str, ...] | None:
    version = _metadata(document).get("resourceVersion")
    return (str(document.value.get("apiVersion")), str(document.value.get("kind")), str(version)) if version else None


def _continues(document: Place) -> bool:
    return bool(_metadata(document).get("continue"))


def _following(document: Place) -> int | None:
    """How many items come after this page. A list with a selector does not say."""
    if not _continues(document):
        return 0
    return Section(document.at("metadata"), []).get("remainingItemCount", whole(0, 2**63 - 1))
