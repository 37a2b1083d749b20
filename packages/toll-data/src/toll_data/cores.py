import os


def available_cores() -> int:
    """The cores that this job was given (by taskset, a cpuset or SLURM), not those of the machine."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    granted = os.environ.get("SLURM_CPUS_PER_TASK", "")  # not every cluster binds a job to its cores
    return max(1, min(cores, int(granted))) if granted.isdecimal() else cores
