"""Group items into batches of about equal weight."""

from collections.abc import Callable, Iterable, Iterator


def batched_by_weight[T](items: Iterable[T], weight: Callable[[T], int], budget: int) -> Iterator[list[T]]:
    """Consecutive items up to `budget`. An item heavier than that is a batch of its own."""
    batch: list[T] = []
    total = 0
    for item in items:
        size = weight(item)
        if batch and total + size > budget:
            yield batch
            batch, total = [], 0
        batch.append(item)
        total += size
    if batch:
        yield batch
