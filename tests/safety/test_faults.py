"""Each file call of a run, a merge, a compaction, an expiry and upkeep goes wrong in turn.

The tables must be wholly old or wholly new in both formats, as the exit code says, and repeating
the command must complete it exactly once.
"""

import pytest

from tests.safety.effort import FULL, seeded
from tests.safety.launcher import Fault
from tests.safety.scenarios import SCENARIOS
from tests.safety.trial import NotStruckError, Trial

SAMPLE = 2
TABLE = "warehouse/default.db/t"
GROWING = {"create", "mkdir", "write"}
CHANGING = GROWING | {"sync", "rename", "remove"}
LOOKING = {"open", "stat", "list"}


@pytest.fixture(params=SCENARIOS)
def trial(request, launcher):
    return Trial(SCENARIOS[request.param](launcher))


@pytest.fixture
def each(request, record_property):
    """Tries all of the cases or a sample, and reports every one that fails."""

    def sweep(attempt, cases):
        assert cases
        chosen = cases if FULL else seeded(request.node.name).sample(cases, SAMPLE)
        failures, missed = [], []
        for case in chosen:
            try:
                attempt(case)
            except NotStruckError:
                missed.append(case)
            except AssertionError as error:
                failures.append(f"{case}: {error}")
        record_property("cases", len(chosen) - len(missed))
        assert not failures, "\n\n".join(failures)
        assert len(missed) <= SAMPLE + len(chosen) // 20, missed

    return sweep


def moments(trial):
    """How many calls have been made, after each one that changes the disk."""
    calls = enumerate(trial.calls, 1)
    return [count for count, call in calls if call.kind in CHANGING and call.outcome == "done"]


def test_a_call_fails_before_it_lands(trial, each):
    assert {call.kind for call in trial.calls} >= LOOKING | {"read", "sync", "rename"}
    each(trial.fail, trial.faults("before", CHANGING | LOOKING | {"read"}))


def test_a_call_fails_after_it_lands(trial, each):
    each(trial.fail, trial.faults("after", CHANGING))


def test_the_disk_fills_up(trial, each):
    each(trial.fail, trial.faults("full", GROWING))


def test_the_process_dies(trial, each):
    each(trial.crash, moments(trial))


def test_unsynced_writes_are_lost(trial, each):
    each(trial.cut_power, moments(trial))


def test_others_overtake_it(trial, each):
    """Before it lists or places a file, and before each look at a snapshot."""
    looks = trial.faults("stop", {"open", "stat", "remove"})
    at_snapshots = [fault for fault in looks if fault.folder == f"{TABLE}/snapshot"]
    each(trial.overtake, trial.faults("stop", {"list", "rename"}) + at_snapshots)


def test_an_expiry_succeeds_although_another_deletes_what_it_is_reading(launcher, each):
    trial = Trial(SCENARIOS["expiry"](launcher))

    def overtake(fault):
        result = trial.overtake(fault)
        assert result.returncode == 0, result.stderr

    folders = (f"{TABLE}/snapshot", "warehouse/iceberg/default/t/metadata")
    each(overtake, [fault for fault in trial.faults("stop", {"open"}) if fault.folder in folders])


RARE = {
    "a schema is placed but not synced": ("append", Fault("after", "rename", f"{TABLE}/schema", 1)),
    "a claim cannot be read": ("expiry", Fault("before", "open", f"{TABLE}/lakepact/claims", 1)),
    "a snapshot's name is freed": ("append", Fault("stop", "rename", f"{TABLE}/snapshot", 1)),
}


@pytest.mark.parametrize(("scenario", "fault"), RARE.values(), ids=list(RARE))
def test_a_case_that_a_sample_would_miss(launcher, scenario, fault):
    trial = Trial(SCENARIOS[scenario](launcher))
    (trial.overtake if fault.effect == "stop" else trial.fail)(fault)


def test_a_folder_that_a_dead_writer_made_is_synced_by_the_next(launcher):
    trial = Trial(SCENARIOS["first_run"](launcher))
    made = ("mkdir", "done", f"{TABLE}/odd=true/bucket-0", "")
    trial.crash(trial.calls.index(made) + 1)


def test_expiry_deletes_no_file_of_a_snapshot_that_a_power_cut_can_bring_back(launcher):
    """The first expiry dies once it has removed the snapshots, and the second removes the files."""
    trial = Trial(SCENARIOS["expiry"](launcher))
    removed = ("remove", "done", f"{TABLE}/snapshot/snapshot-2", "")
    disk = trial.crash(trial.calls.index(removed) + 1)
    assert f"{TABLE}/snapshot/snapshot-2" not in disk.synced_image()
