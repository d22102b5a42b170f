import pytest

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.settings import MeasureSettings, ModelSettings
from pytest_spokenbench.models.pool.replicas import replica_count
from pytest_spokenbench.placement.ray.cluster import measuring_gpus, replica_gpus


@pytest.mark.parametrize(
    ("model", "device", "cluster", "replicas", "measuring"),
    [
        ({"replicas": 2}, None, 0, [0, 0], 0),
        ({"replicas": 2}, None, 2, [1, 1], 0),
        ({"replicas": 2}, None, 3, [1, 1], 1),
        ({"replicas": 2}, "cpu", 3, [1, 1], 0),
        ({"replicas": 2, "devices": ("cpu",)}, "0", 1, [0, 0], 1),
        ({"replicas": 4, "devices": ("0", "1")}, None, 2, [0.5, 0.5, 0.5, 0.5], 0),
        ({"replicas": 3, "devices": ("7",)}, None, 2, [0.3333, 0.3333, 0.3333], 1),
        ({"replicas": 2, "env": {"CUDA_VISIBLE_DEVICES": "0,1"}}, None, 5, [2, 2], 1),
        ({"env": {"CUDA_VISIBLE_DEVICES": ""}}, None, 1, [0], 1),
        ({"spec": "openai:gpt-audio"}, None, 1, [0], 1),
        ({"spec": "replay:runs/1"}, None, 1, [0], 1),
    ],
)
def test_the_usual_options_say_how_many_gpus_are_needed(model, device, cluster, replicas, measuring):
    settings = ModelSettings(**{"spec": "mine", **model})
    assert [replica_gpus(settings, each, cluster) for each in range(replica_count(settings))] == replicas
    assert measuring_gpus(settings, MeasureSettings(device=device), cluster) == measuring


@pytest.mark.parametrize(("devices", "device", "cluster"), [(("0",), None, 0), ((), "0", 0), ((), "0", 1)])
def test_a_gpu_that_was_asked_for_is_never_replaced_by_a_cpu(devices, device, cluster):
    with pytest.raises(InputError, match=f"the cluster has {cluster}"):
        measuring_gpus(ModelSettings(spec="mine", devices=devices), MeasureSettings(device=device), cluster)
