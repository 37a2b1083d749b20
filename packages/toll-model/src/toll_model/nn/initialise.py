from torch import nn


def keep_variance(module: nn.Module, gain: float = 1.0) -> None:
    """Draws the linear layers so that signals neither fade nor grow.

    With torch's default a signal shrinks at every layer until the biases drown it: all nodes
    then look alike to the teacher, and no position survives a hop.
    """
    for layer in module.modules():
        if isinstance(layer, nn.Linear):
            nn.init.normal_(layer.weight, std=gain * layer.in_features**-0.5)
            if layer.bias is not None:
                nn.init.zeros_(layer.bias)
