"""Lists, a page at a time."""

from collections.abc import Callable, Sequence
from typing import Annotated, TypeVar

from fastapi import Query
from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session

from counterpoise_service.schemas import Item, Page, Paging

Row = TypeVar("Row")
PageQuery = Annotated[Paging, Query()]


def page(
    session: Session, query: Select[Row], paging: Paging, shape: Callable[[Row], Item]
) -> Page[Item]:
    total = session.scalar(select(func.count()).select_from(query.order_by(None).subquery()))
    rows = session.scalars(query.limit(paging.limit).offset(paging.offset))
    return _page([shape(row) for row in rows], total or 0, paging)


def page_of(items: Sequence[Item], paging: Paging) -> Page[Item]:
    """A page of a list that is in memory."""
    return _page(items[paging.offset : paging.offset + paging.limit], len(items), paging)


def _page(items: Sequence[Item], total: int, paging: Paging) -> Page[Item]:
    end = paging.offset + len(items)
    return Page(items=list(items), total=total, next_offset=end if end < total else None)
