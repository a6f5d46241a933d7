"""Prints a line for each workload that run.h5 shows: corpus index, id, and a hash of its tables."""
import hashlib
import sys

import h5py  # type: ignore

lines: list[tuple[int, str, str]] = []
with h5py.File(sys.argv[1] + "/run.h5") as run:
    for shard in run.values():
        indexes = shard["workloads/corpus_index"][:]
        digests = [hashlib.sha256() for _ in indexes]
        for table, columns in shard["tables"].items():
            offsets = shard["offsets"][table][:].tolist()
            if not offsets[-1]:
                continue
            for name, column in columns.items():
                values, label = column[:], f"{table}/{name}".encode()
                for digest, first, end in zip(digests, offsets, offsets[1:]):
                    if end > first:
                        digest.update(label + values[first:end].tobytes())
        lines += zip(indexes, shard["workloads/id"].asstr(), (d.hexdigest() for d in digests))
for line in sorted(lines):
    print(*line)
