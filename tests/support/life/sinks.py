"""Each kind of table: its contract, and a plain model of the rows that it must hold.

A model takes one row at a time and knows nothing of runs, so it cannot depend on batching.
"""

import hashlib
from collections import defaultdict

from tests.support.life.story import KEY, NO_NUMBER, OPERATION, ORDER

TYPES = {
    KEY: {"logicalType": "integer", "physicalType": "bigint", "required": True},
    "order_date": {"logicalType": "date"},
    ORDER: {"logicalType": "timestamp", "physicalType": "timestamp_ntz"},
}


def custom(name, value):
    return [{"property": name, "value": value}]


class Sink:
    """A table that is loaded incrementally from `source`."""

    has_key = True
    applies_operations = False

    def __init__(self, name, source):
        self.name = name
        self.source = source
        self.taken = 0
        # The places in the source's log of the rows that are quarantined.
        self.waiting = []

    def columns(self, terms):
        return [name for name in terms.columns if name != OPERATION or not self.applies_operations]

    def column(self, name, terms):
        keys = {"name": name} | TYPES.get(name, {"logicalType": "string"})
        if name == "amount":
            keys |= {"logicalType": "integer", "physicalType": terms.amount_type}
        if name == KEY and self.has_key:
            keys["primaryKey"] = True
        return keys | self.rules(name, terms)

    def rules(self, name, terms):
        if name != "status":
            return {}
        return {"logicalTypeOptions": {"pattern": f"^({'|'.join(terms.statuses)})$"}}

    def accepts(self, row, terms):
        return row.get("amount") != NO_NUMBER and row["status"] in terms.statuses

    def settings(self):
        return {"source": {"cdc_op_field": OPERATION}} if self.applies_operations else {}

    def contract(self, terms):
        properties = [self.column(name, terms) for name in self.columns(terms)]
        return {
            "apiVersion": "v3.1.0",
            "kind": "DataContract",
            "id": self.name,
            "version": "1.0.0",
            "status": "active",
            "schema": [{"name": self.name, "properties": properties}],
            "customProperties": custom("lakelogic", self.settings()) if self.settings() else [],
        }

    def is_behind(self):
        return self.taken < len(self.source.log)

    def load(self, terms):
        self.offer(range(self.taken, len(self.source.log)), terms)
        self.taken = len(self.source.log)

    def due(self):
        return [self.source.log[place] for place in self.waiting if self.source.log[place]]

    def replay(self, terms):
        places, self.waiting = self.waiting, []
        self.offer(places, terms)

    def offer(self, places, terms):
        for place in places:
            if (row := self.source.log[place]) is None:
                continue
            if self.accepts(row, terms):
                self.apply(row, place, terms)
            else:
                self.waiting.append(place)

    def purge(self, key):
        log = self.source.log
        self.waiting = [place for place in self.waiting if log[place] and log[place][KEY] != key]
        self.forget(key)

    def apply(self, row, place, terms):
        raise NotImplementedError

    def forget(self, key):
        raise NotImplementedError

    def rows(self):
        raise NotImplementedError


class Appended(Sink):
    """Bronze: takes any status, and is the source of other sinks."""

    has_key = False

    def __init__(self, name, source):
        super().__init__(name, source)
        self.location = f"table:default.{name}"
        self.log = []
        self.known = set()

    def rules(self, name, terms):
        return {"logicalTypeOptions": {"maximum": terms.largest_amount}} if name == "amount" else {}

    def accepts(self, row, terms):
        amount = row.get("amount", 0)
        return amount != NO_NUMBER and amount <= terms.largest_amount

    def apply(self, row, _place, terms):
        """A row goes on lacking the columns that its delivery lacked."""
        self.log.append({name: row[name] for name in terms.columns if name in row})

    def offer(self, places, terms):
        """A table's old rows are null in a column that it gains, and do not lack it."""
        gained = dict.fromkeys(name for name in terms.columns if name not in self.known)
        self.log = [row and gained | row for row in self.log]
        self.known = set(terms.columns)
        super().offer(places, terms)

    def forget(self, key):
        self.log = [row if row and row[KEY] != key else None for row in self.log]

    def rows(self):
        return [row for row in self.log if row]


class Merged(Sink):
    """Silver without an ordering column: the row that arrived last wins, even against a replay."""

    def __init__(self, name, source, applies_operations):
        super().__init__(name, source)
        self.applies_operations = applies_operations
        self.live = {}
        # By key, the age of its newest change, which may be a delete.
        self.ages = {}

    def age(self, _row, place):
        return place

    def apply(self, row, place, _terms):
        key, age = row[KEY], self.age(row, place)
        if age < self.ages.get(key, age):
            return
        self.ages[key] = age
        self.live[key] = self.live.get(key, {}) | row
        if self.applies_operations and self.live[key].pop(OPERATION) == "D":
            del self.live[key]

    def forget(self, key):
        self.live.pop(key, None)
        self.ages.pop(key, None)

    def rows(self):
        return list(self.live.values())


class Ordered(Merged):
    """Silver in which a column orders the changes, partitioned outside its key."""

    def __init__(self, name, source):
        super().__init__(name, source, applies_operations=True)
        self.location = f"table:default.{name}"

    def column(self, name, terms):
        more = {
            "order_date": {"partitioned": True, "partitionKeyPosition": 1},
            ORDER: {"customProperties": custom("ordersChanges", True)},
        }
        return super().column(name, terms) | more.get(name, {})

    def age(self, row, place):
        return row[ORDER], place


class Mirror(Sink):
    """A merge from a key table, which must follow its deletes too."""

    def __init__(self, name, source):
        super().__init__(name, source)
        self.copy = []

    def columns(self, terms):
        return self.source.columns(terms)

    def is_behind(self):
        return self.copy != self.source.rows()

    def load(self, _terms):
        self.copy = self.source.rows()

    def purge(self, key):
        self.copy = [row for row in self.copy if row[KEY] != key]

    def rows(self):
        return self.copy


class Versioned(Sink):
    """scd2, to which the operation is one more column."""

    TRACKED = (OPERATION, "status", "note")
    FIRST, LAST = "1900-01-01", "9999-12-31"

    def __init__(self, name, source):
        super().__init__(name, source)
        self.sightings = defaultdict(dict)

    def settings(self):
        scd2 = {"timestamp_field": ORDER, "track_columns": list(self.TRACKED)}
        return {"materialization": {"strategy": "scd2", "scd2": scd2}}

    def apply(self, row, _place, terms):
        """A row that was loaded before the contract had a column is null in it."""
        undeclared = {} if "channel" in terms.columns else {"channel": None}
        sightings = self.sightings[row[KEY]]
        sightings[row[ORDER]] = sightings.get(row[ORDER], undeclared) | row

    def forget(self, key):
        self.sightings.pop(key, None)

    def rows(self):
        return [row for key in self.sightings for row in self.versions(key)]

    def versions(self, key):
        versions = []
        for at, given in sorted(self.sightings[key].items()):
            before = versions[-1] if versions else {}
            row = before | given
            changed = [name for name in self.TRACKED if row.get(name) != before.get(name)]
            if not changed:
                continue
            spelled = at.replace(" ", "T") if before else self.FIRST
            row |= {
                "_sk": hashlib.sha256(f"{key}|{spelled}".encode()).hexdigest()[:16],
                "effective_from": at if before else f"{self.FIRST} 00:00:00",
                "effective_to": f"{self.LAST} 00:00:00",
                "is_current": True,
                "_version": len(versions) + 1,
                "_change_reason": ",".join(changed) if before else "initial_load",
            }
            before |= {"effective_to": at, "is_current": False}
            versions.append(row)
        return versions


def pipeline(landing, seed):
    """The sinks, each after its source. Odd and even seeds wire them differently."""
    bronze = Appended("bronze", landing)
    if seed % 2:
        return [
            bronze,
            Ordered("newest", bronze),
            Merged("arrived", landing, applies_operations=False),
            Versioned("history", landing),
        ]
    newest = Ordered("newest", landing)
    return [
        bronze,
        newest,
        Merged("arrived", landing, applies_operations=True),
        Versioned("history", bronze),
        Mirror("mirror", newest),
    ]
