"""What happens to a pipeline from outside, day by day. A seed decides all of it.

A story does not say when the tables are loaded or kept up, so several lives can share one.
"""

import random
from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta

FIRST_DAY = date(2024, 1, 1)
KEY, ORDER, OPERATION = "order_id", "changed_at", "op"
COLUMNS = (OPERATION, KEY, "order_date", "status", "amount", "note", ORDER)
NO_NUMBER = "n/a"


@dataclass(frozen=True)
class Terms:
    """What the contracts say at one time."""

    columns: tuple = COLUMNS
    statuses: tuple = ("placed", "paid", "shipped")
    largest_amount: int = 1000
    amount_type: str = "int"


@dataclass(frozen=True)
class Deliver:
    """A new file. Its rows lack the columns that it does not list."""

    columns: tuple
    rows: tuple


@dataclass(frozen=True)
class DeliverAgain:
    """The same bytes are written over an earlier delivery, which has this index."""

    index: int


@dataclass(frozen=True)
class Evolve:
    terms: Terms


@dataclass(frozen=True)
class Fix:
    """The contracts accept more, and every quarantine is replayed."""

    terms: Terms


@dataclass(frozen=True)
class Purge:
    key: int
    everywhere: bool


@dataclass(frozen=True)
class Night:
    """The end of a day, when runs and upkeep are scheduled."""

    day: int


class Author:
    def __init__(self, seed):
        self.random = random.Random(f"story {seed}")
        self.terms = Terms()
        self.events = []
        self.deliveries = []
        self.late = defaultdict(list)
        self.orders = {}
        self.purged = set()
        self.day = 0
        self.minute = 0

    def write(self, days):
        fixes, evolutions, purges = (self.some_days(days, share) for share in (15, 30, 20))
        for self.day in range(days):
            if self.day in evolutions:
                self.evolve()
            self.deliver_the_day()
            self.events.append(Night(self.day))
            if self.day in purges:
                self.purge()
            if self.day in fixes or self.day == days - 1:
                self.fix()
        return self.events

    def some_days(self, days, one_in):
        return self.random.sample(range(1, days), min(days - 1, max(2, days // one_in)))

    def deliver_the_day(self):
        self.minute = 0
        self.deliver(self.batch())
        if self.random.random() < 0.5:
            self.late[self.day + self.random.randint(0, 12)].append(self.batch())
        for delivery in self.late.pop(self.day, []):
            self.deliver(delivery)
        if self.random.random() < 0.1:
            self.deliver(self.random.choice(self.deliveries))
        if self.random.random() < 0.1:
            self.events.append(DeliverAgain(self.random.randrange(len(self.deliveries))))

    def deliver(self, delivery):
        """A producer never sends a purged key again."""
        rows = tuple(row for row in delivery.rows if row[KEY] not in self.purged)
        self.deliveries.append(replace(delivery, rows=rows))
        self.events.append(self.deliveries[-1])

    def batch(self):
        """Changes to distinct keys, few of which are bad."""
        known = sorted(self.orders.keys() - self.purged)[-25:]
        keys = self.random.sample(known, min(len(known), self.random.randint(8, 12)))
        while len(keys) < 8 or self.random.random() < 0.4:
            keys.append(len(self.orders) + 1)
            self.orders[keys[-1]] = {"order_date": self.date(), "status": "placed", "note": None}
        rows = [self.change(key) for key in keys]
        for row in rows[: self.random.randint(0, 2)]:
            self.spoil(row)
        self.random.shuffle(rows)
        optional = [name for name in ("note", "amount", "channel") if self.random.random() < 0.12]
        columns = tuple(name for name in self.terms.columns if name not in optional)
        return Deliver(columns, tuple({name: row[name] for name in columns} for row in rows))

    def date(self):
        """Orders share a few dates, so that the partitions stay few."""
        return str(FIRST_DAY + timedelta(self.day - self.day % 15))

    def change(self, key):
        order = self.orders[key]
        if self.random.random() < 0.4:
            order["status"] = self.random.choice(self.terms.statuses)
        if self.random.random() < 0.15:
            order["note"] = self.random.choice(["gift", "fragile", None])
        if self.random.random() < 0.08:
            order["order_date"] = self.date()
        self.minute += 1
        midnight = datetime.combine(FIRST_DAY + timedelta(self.day), time())
        return order | {
            OPERATION: "D" if self.random.random() < 0.1 else "U",
            KEY: key,
            "amount": self.random.randint(1, self.terms.largest_amount),
            "channel": self.random.choice(["web", "shop"]),
            ORDER: str(midnight + timedelta(minutes=self.minute)),
        }

    def spoil(self, row):
        """The next fix or the one after it accepts the row, or none does."""
        row[OPERATION] = "U"
        fixes = self.random.choice([1, 1, 2])
        row |= self.random.choice(
            [{"status": f"held{len(self.terms.statuses) + fixes}"}] * 5
            + [{"amount": self.terms.largest_amount + 1000 * fixes}] * 2
            + [{"amount": NO_NUMBER}]
        )

    def evolve(self):
        if "channel" in self.terms.columns:
            self.terms = replace(self.terms, amount_type="bigint")
        else:
            self.terms = replace(self.terms, columns=(*self.terms.columns, "channel"))
        self.events.append(Evolve(self.terms))

    def fix(self):
        statuses = (*self.terms.statuses, f"held{len(self.terms.statuses) + 1}")
        largest = self.terms.largest_amount + 1000
        self.terms = replace(self.terms, statuses=statuses, largest_amount=largest)
        self.events.append(Fix(self.terms))

    def purge(self):
        key = self.random.choice(sorted(self.orders.keys() - self.purged)[-25:])
        self.purged.add(key)
        self.events.append(Purge(key, everywhere=len(self.purged) % 2 == 0))


def story(seed, days):
    return Author(seed).write(days)
