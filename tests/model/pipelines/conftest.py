import pytest


@pytest.fixture(scope="module")
def sized(shards, labelled):
    """Options that shrink a shipped pipeline to seconds."""
    values = {"preset": "tiny", "shards": shards, "labelled": labelled}
    values |= {"pretrain_options": "--steps 2", "finetune_options": "--steps 2"}
    return [word for name, value in values.items() for word in ("--set", f"{name}={value}")]
