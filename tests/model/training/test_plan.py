import numpy as np
import pytest

from tests.model.builders import tiny
from toll_data.shards import find_shards
from toll_model.config.settings import PretrainConfig
from toll_model.pretraining.task import Pretraining
from toll_model.training.batches import batches
from toll_model.training.optimizer import optimizer_for
from toll_model.training.plan import Plan


def test_the_papers_schedule():
    plan = Plan(PretrainConfig(), np.arange(7392))
    warmup = 5 * 231
    assert plan.steps == 69_300
    steps = [0, warmup - 1, warmup, warmup + (69_300 - warmup) / 2, 69_300]
    assert [plan.learning_rate(step) for step in steps] == pytest.approx([1e-3 / warmup, 1e-3, 1e-3, 5e-4, 0])
    assert [step // 231 for step in range(1, 69_301) if plan.validates_after(step)] == list(
        range(30, 301, 30)
    )


def test_an_epoch_visits_each_row_once_in_a_new_order():
    plan = Plan(tiny({"batch_size": 4}), np.arange(10, 22))
    first, second = (
        np.concatenate([plan.batch_rows(step) for step in steps]) for steps in (range(3), range(3, 6))
    )
    assert sorted(first) == sorted(second) == list(range(10, 22))
    assert list(first) != list(second)


def test_little_data_gets_a_smaller_batch_and_enough_steps():
    plan = Plan(PretrainConfig(epochs=2, min_steps=50), np.arange(5))
    assert (plan.batch_size, plan.steps) == (5, 50)


def test_loading_ahead_gives_the_same_batches(shards):
    task = Pretraining(tiny({"steps": 7}), find_shards([shards]))
    plain, ahead = (list(batches(task, Plan(task.config, task.rows), 1, ahead)) for ahead in (0, 3))
    assert len(plain) == 6
    assert all(a.batch.warped.equal(b.batch.warped) for a, b in zip(plain, ahead, strict=True))


def test_only_weight_matrices_decay(shards):
    task = Pretraining(tiny(), find_shards([shards]))
    decay = {p: group["weight_decay"] for group in optimizer_for(task).param_groups for p in group["params"]}
    names = ["backbone.network.gru.weight_ih", "backbone.network.gru.bias_ih", "distiller.edge.prototypes"]
    assert [decay[task.model.get_parameter(name)] for name in names] == [1e-4, 0, 0]
    assert not decay.keys() & set(task.model.teacher.parameters())
