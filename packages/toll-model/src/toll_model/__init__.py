"""Pretraining, fine-tuning and scoring of 3D scene graph models. Import this before `dgl`."""

import os
import sys
from types import ModuleType

# Without a backend named, DGL prints a notice and writes to the home folder.
os.environ["DGLBACKEND"] = "pytorch"
# GraphBolt loads only beside old torch builds, and nothing here needs it.
sys.modules.setdefault("dgl.graphbolt", ModuleType("dgl.graphbolt"))
