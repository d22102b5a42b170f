"""How many GPUs each process asks Ray for. The options mean what they do on one machine, but Ray picks the GPUs."""

import math

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.settings import MeasureSettings, ModelSettings
from pytest_spokenbench.models.lookup import REPLAY, SERVED
from pytest_spokenbench.models.pool.replicas import replica_count

_NEED_NO_GPU = (*SERVED, REPLAY)


def replica_gpus(settings: ModelSettings, replica: int, cluster_gpus: float) -> float:
    """The GPUs of one replica. It is a fraction if several replicas name the same device."""
    if devices := settings.devices:
        device = devices[replica % len(devices)]
        sharing = sum(devices[each % len(devices)] == device for each in range(replica_count(settings)))
        # Ray counts in steps of 0.0001, and the shares must fit into one GPU.
        return 0 if device == "cpu" else math.floor(10_000 / sharing) / 10_000
    if (visible := settings.env.get("CUDA_VISIBLE_DEVICES")) is not None:
        return sum(name.strip() not in ("", "-1") for name in visible.split(","))
    return int(cluster_gpus > 0 and settings.spec != "parrot" and not settings.spec.startswith(_NEED_NO_GPU))


def measuring_gpus(model: ModelSettings, measure: MeasureSettings, cluster_gpus: float) -> int:
    """The GPUs for measuring: by default one, if the replicas leave one. Raises InputError if there are too few."""
    taken = math.ceil(sum(replica_gpus(model, each, cluster_gpus) for each in range(replica_count(model))) - 1e-6)
    gpus = int(taken < cluster_gpus if measure.device is None else measure.device != "cpu")
    if taken + gpus > cluster_gpus:
        raise InputError(
            f"--ray: the run needs {taken + gpus} GPUs ({taken} for the model, {gpus} for measuring), and the cluster "
            f"has {cluster_gpus:g}. Add nodes, lower --replicas, or pass --devices=cpu or --measure-device=cpu."
        )
    return gpus
