"""The `people` table of a run that was stored before there was one."""

import pyarrow as pa

from hrsi_sim.people.register import Newcomer
from hrsi_sim.runs import tables


def people_in(truth: pa.Table, events: pa.Table) -> pa.Table:
    """Everyone in one chunk. There were no kinds or groups, and sizes were not kept."""
    seen = truth.group_by("id", use_threads=False).aggregate([("time", "min")]).to_pylist()
    people = {row["id"]: Newcomer(row["time_min"], row["id"]) for row in seen}
    for event in events.to_pylist():
        if event["kind"] == "entered":
            id, (name, _, attitude) = int(event["subject"]), event["value"].rpartition(", ")
            people[id] = Newcomer(event["time"], id, name=name, attitude=attitude)
    rows = [people[id]._asdict() for id in sorted(people)]
    return pa.Table.from_pylist(rows, tables.schema("people", []))
