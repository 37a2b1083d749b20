"""What a set of shards holds, in numbers."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import msgspec

from toll_data.shards.read import read_shard, shard_info


class Statistics(msgspec.Struct):
    shards: int
    scans: int
    rooms: int
    subgraphs: int
    nodes: int
    edges: int
    synthetic: bool  # any of them
    points: list[int]  # an object's; more than one if builds are mixed
    sources: dict[str, int]  # subgraphs of each
    splits: dict[str, int]  # labelled subgraphs of each
    sizes: dict[int, int]  # subgraphs with each number of nodes
    labels: dict[str, int]  # nodes of each class, the commonest first
    predicates: dict[str, int]  # edges with each predicate, the commonest first


def statistics_of(shards: Iterable[Path]) -> Statistics:
    """Reads every row, so it also proves that the shards are sound."""
    infos, scans, rooms, edges = [], set(), set(), 0
    sizes: Counter[int] = Counter()
    sources, splits, labels, predicates = (Counter[str]() for _ in range(4))
    for shard in shards:
        infos.append(info := shard_info(shard))
        for row in read_shard(shard):
            scans.add((row.source, row.scene))
            rooms.add((row.source, row.room))
            edges += len(row.edge_src)
            sizes[len(row.instance)] += 1
            sources[row.source] += 1
            labels.update(row.label)
            if info.split and row.predicates is not None:
                splits[info.split] += 1
                predicates.update(dict(zip(info.predicates, row.predicates.sum(0).tolist(), strict=True)))
    return Statistics(
        shards=len(infos),
        scans=len(scans),
        rooms=len(rooms),
        subgraphs=sizes.total(),
        nodes=labels.total(),
        edges=edges,
        synthetic=any(info.synthetic for info in infos),
        points=sorted({info.points for info in infos}),
        sources=dict(sources),
        splits=dict(splits),
        sizes=dict(sorted(sizes.items())),
        labels=dict(labels.most_common()),
        predicates=dict(predicates.most_common()),
    )
