"""What must not depend on how a flow is run."""


def outcome(result):
    return result.summary["state_hash"], result.results, (result.folder / "history.csv").read_text()


def assert_ranks_blocks_and_a_resume_change_no_bit(case, run, tacit):
    """The case takes more than 8 steps. Returns the run that was resumed."""
    whole = outcome(run(case))
    assert outcome(run(case, {"execution.order": "shuffled", "domain.block_cells": 5}, threads=2)) == whole
    resumed = run(case, {"time.steps": 8}, ranks=3)
    tacit("run", case, "--resume", "--output", resumed.folder, ranks=2)
    assert outcome(resumed) == whole
    return resumed
