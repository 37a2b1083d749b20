import numpy as np
import torch
import torch.nn.functional as F
from torch.testing import assert_close

from tests.model.builders import chain, complete, pretrainer_of, scenes_of, tiny
from tests.model.plain import plain_sinkhorn
from toll_model.config.settings import Distillation
from toll_model.pretraining.distillation import Level
from toll_model.pretraining.sinkhorn import sinkhorn
from toll_model.pretraining.views import draw_batch


def cosines(rows, prototypes):
    torch.manual_seed(0)
    return (F.normalize(torch.randn(rows, 64) + 1) @ F.normalize(torch.randn(prototypes, 64)).T).double()


def test_sinkhorn_gives_each_row_one_and_each_prototype_an_equal_share():
    assigned = sinkhorn(cosines(200, 8), 0.05, 200)
    assert_close(assigned.sum(1), torch.ones(200).double())
    assert_close(assigned.sum(0), torch.full([8], 25.0).double())


def test_sinkhorn_by_scaling_vectors_is_the_plain_one():
    assert_close(
        sinkhorn(cosines(50, 8), 0.05, 10), plain_sinkhorn(cosines(50, 8), 0.05, 10), rtol=1e-10, atol=0
    )


def test_sinkhorn_stays_finite_at_the_extremes_of_a_cosine():
    assigned = sinkhorn(torch.tensor([[1.0, -1.0]]).repeat(4000, 1), 0.05, 10)
    assert_close(assigned, torch.full((4000, 2), 0.5))


def test_both_students_are_held_to_the_teachers_assignment_among_the_queue():
    level = Level(6, 6, 4, Distillation(queue=7))
    level.teacher_prototypes.normal_()
    level.queue = F.normalize(torch.randn(5, 6))
    students, teacher = torch.randn(6, 6), torch.randn(3, 6)
    loss, queue = level(students, teacher)

    rows = torch.cat([F.normalize(teacher), level.queue])
    targets = plain_sinkhorn(rows @ F.normalize(level.teacher_prototypes).T, 0.05, 10)[:3]
    guesses = (F.normalize(level.predictor(students)) @ level.prototypes.T / 0.1).log_softmax(1)
    assert_close(loss, -sum((targets * view).sum(1).mean() for view in guesses.chunk(2)) / 2)
    assert torch.equal(queue, rows[:7])


def test_the_teacher_is_a_running_average_with_the_students_statistics():
    config = tiny()
    model = pretrainer_of(config)
    _, queues = model(draw_batch(scenes_of(chain(3), complete(4)), config, np.random.default_rng(0)))
    levels = model.distiller.levels.values()
    teachers = [*model.teacher.parameters(), *(level.teacher_prototypes for level in levels)]
    students = [*model.backbone.parameters(), *(level.prototypes for level in levels)]
    assert_close(teachers, students)
    for parameter in students:
        parameter.data.add_(torch.randn_like(parameter))

    for progress, momentum in [(0, 0.99), (0.5, 0.995), (1, 1)]:
        before = [teacher.clone() for teacher in teachers]
        model.follow(queues, progress)
        assert_close(
            teachers, [momentum * t + (1 - momentum) * s for t, s in zip(before, students, strict=True)]
        )
    assert_close([*model.teacher.buffers()], [*model.backbone.buffers()])
    assert model.teacher.objects.embedding.mix_norm.running_mean.any()
    assert [len(level.queue) for level in levels] == [7, 16, 16]
    assert_close(students[-1].norm(dim=1), torch.ones(16).double())
    assert not any(module.training for module in model.train().teacher.modules())
