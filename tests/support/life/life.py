"""Takes a pipeline through a story, on a schedule of its own, and compares it with its models."""

import random
from dataclasses import dataclass

from tests.support.life import story
from tests.support.life.lake import Lake, canonical
from tests.support.life.sinks import Appended, pipeline
from tests.support.life.sources import Landing


@dataclass(frozen=True)
class Schedule:
    """How likely each thing is: for a table in a night, and a kill for a command."""

    name: str
    load: float
    upkeep: float
    kill: float


class Life:
    def __init__(self, folder, seed, schedule):
        folder.mkdir()
        self.title = f"LAKEPACT_LIFE_SEEDS={seed}, schedule {schedule.name}"
        self.random = random.Random(f"{schedule.name} {seed}")
        self.schedule = schedule
        self.lake = Lake(folder)
        self.landing = Landing(folder / "landing")
        self.sinks = pipeline(self.landing, seed)
        self.created = []
        self.expired_by_loads = set()
        # The tables at each point of the story at which they have taken every delivery.
        self.milestones = []
        self.define(story.Terms())

    def live(self, events):
        try:
            for event in events:
                self.take(event)
        except AssertionError as error:
            error.add_note("\n".join([self.title, *self.lake.diary[-40:]]))
            raise
        return self.milestones

    def take(self, event):
        match event:
            case story.Deliver():
                self.landing.deliver(event)
            case story.DeliverAgain(index):
                self.landing.deliver_again(index, min(sink.taken for sink in self.fed_by_files()))
            case story.Night(day):
                self.lake.diary.append(f"# day {day}")
                self.night()
            case story.Evolve(terms):
                self.catch_up(self.sinks)
                self.define(terms)
            case story.Fix(terms):
                self.fix(terms)
            case story.Purge(key, everywhere):
                self.purge(key, everywhere)

    def fed_by_files(self):
        return [sink for sink in self.sinks if sink.source is self.landing]

    def define(self, terms):
        self.terms = terms
        for sink in self.sinks:
            self.lake.define(sink.name, sink.contract(terms))

    def night(self):
        """A run is scheduled whether or not its source has anything new."""
        loaded = False
        for sink in self.sinks:
            has_source = sink.source is self.landing or sink.source in self.created
            if has_source and self.random.random() < self.schedule.load:
                self.load(sink)
                loaded = True
        if loaded:
            self.verify()
        for sink in self.created:
            if self.random.random() < self.schedule.upkeep:
                self.keep_up(sink)
                self.verify()

    def load(self, sink):
        flags = ("--source", sink.source.location, "--load-mode", "incremental")
        oldest = self.lake.oldest_snapshot(sink.name)
        self.change(sink, self.lake.run(sink.name, *flags), lambda: sink.load(self.terms))
        if self.lake.oldest_snapshot(sink.name) > oldest:
            self.expired_by_loads.add(sink.name)
        if sink not in self.created:
            self.created.append(sink)

    def keep_up(self, sink):
        compact = ["table", "compact", sink.name, "--full"]
        expire = ["table", "expire", sink.name, "--keep", "1", "--older-than", "0s", "--orphans"]
        maintain = ["table", "maintain", sink.name]
        for command in self.random.choice([[compact], [expire], [compact, expire], [maintain]]):
            self.change(sink, command, lambda: None)

    def change(self, sink, command, change_model):
        """A killed command has done all or nothing, and the same command finishes it."""
        before = canonical(sink.rows())
        change_model()
        if self.random.random() < self.schedule.kill:
            self.lake.kill(command, self.random.uniform(0.4, 1.1))
            if sink in self.created and (found := self.lake.read([sink.name])[sink.name]) != before:
                compare(sink, found, "after a kill")
        self.lake.do(sink.name, command)

    def catch_up(self, sinks):
        for sink in sinks:
            if sink.is_behind():
                self.load(sink)
        return self.verify()

    def fix(self, terms):
        self.catch_up(self.sinks)
        self.define(terms)
        for sink in self.sinks:
            self.replay(sink)
        self.verify()
        self.milestones.append(self.catch_up(self.sinks))
        for sink in self.sinks:
            compare(sink, self.lake.read_view(sink.name), "in its Iceberg view")

    def replay(self, sink):
        """A replay that would accept no row is blocked, as any such run is.

        So is one that is repeated after its commit, unless its run id says that it is the same.
        """
        if not any(sink.accepts(row, self.terms) for row in sink.due()):
            return
        command = self.lake.run(sink.name, "--replay", "--run-id", f"fix-{len(self.milestones)}")
        self.change(sink, command, lambda: sink.replay(self.terms))

    def purge(self, key, everywhere):
        """A table that is purged too may be behind bronze, and must then never get the key."""
        self.catch_up(self.fed_by_files() if everywhere else self.sinks)
        for sink in self.created:
            if not everywhere and not isinstance(sink, Appended):
                continue
            sink.purge(key)
            self.lake.do(sink.name, ["table", "purge", sink.name, "--where", f"{story.KEY}={key}"])
            assert not self.lake.files_holding(sink.name, story.KEY, key)
        self.verify()

    def verify(self):
        tables = self.lake.read([sink.name for sink in self.created])
        for sink in self.created:
            compare(sink, tables[sink.name], "in a query")
        return tables


def compare(sink, found, where):
    expected = canonical(sink.rows())
    lines = [
        f"{word} {dict(row)}"
        for word, rows in (("lacks", expected - found), ("has too", found - expected))
        for row in list(rows.elements())[:8]
    ]
    if lines:
        raise AssertionError("\n".join([f"{sink.name}, {where}:", *lines]))
