"""What Hedgerow uses of PyTorch Geometric. Import it from here.

PyG 2.8 calls `torch.jit.script` on two dataclasses as it is imported, and torch 2.16 no longer has
that function. The classes work unscripted.
"""

from unittest.mock import patch

import torch

with patch.object(torch.jit, "script", lambda definition: definition, create=True):
    from torch_geometric.data import HeteroData
    from torch_geometric.nn import LightGCN
    from torch_geometric.utils import to_torch_csr_tensor

__all__ = ["HeteroData", "LightGCN", "to_torch_csr_tensor"]
