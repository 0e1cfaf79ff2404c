"""A stand-in accelerator that computes on the CPU, refuses what CUDA refuses, and counts transfers and waits.

Importing this registers PyTorch's one private back end for the whole process, so the tests run it in their own.
"""

from collections import Counter

import torch
from torch.utils._pytree import tree_leaves, tree_map
from torch.utils.backend_registration import _DummyBackendModule, _setup_privateuseone_for_python_backend

aten = torch.ops.aten
counts = Counter()
COPIES = {aten._to_copy, aten.to, aten.copy_, aten._copy_from}
INDEXING = {aten.index, aten.index_put, aten.index_put_, aten._index_put_impl_}
WAITS = {aten._local_scalar_dense, aten.item, aten.is_nonzero, aten.nonzero, aten.equal, aten._unique2}
WAITS |= {aten.linalg_cholesky, aten._linalg_check_errors, aten.masked_select}
FACTORIES = ("empty.memory_format", "empty_strided", "arange", "arange.start", "arange.start_step", "eye", "eye.m")


class Module(_DummyBackendModule):
    def get_amp_supported_dtype(self):
        return [torch.bfloat16]


_setup_privateuseone_for_python_backend("standin", Module())
DEVICE = torch.device("standin:0")


class OnDevice(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl

    @staticmethod
    def __new__(cls, values):
        layout = {"strides": values.stride(), "storage_offset": values.storage_offset(), "dtype": values.dtype}
        with torch.inference_mode(values.is_inference()):
            tensor = torch.Tensor._make_wrapper_subclass(cls, values.shape, device=DEVICE, **layout)
        tensor.values_on_cpu = values
        return tensor

    def __repr__(self):
        return f"OnDevice({self.values_on_cpu})"

    def numpy(self, **_):
        raise TypeError("a tensor on an accelerator must be copied to the host first")

    def tolist(self):
        return self.cpu().tolist()

    def __deepcopy__(self, memo):
        copy = self.detach().clone()
        return torch.nn.Parameter(copy, self.requires_grad) if isinstance(self, torch.nn.Parameter) else copy

    def __reduce_ex__(self, protocol):
        return self.detach().cpu().__reduce_ex__(protocol)

    @classmethod
    def __torch_dispatch__(cls, operation, types, arguments=(), options=None):
        return run(operation, arguments, options or {})


def unwrapped(value):
    if isinstance(value, torch.device):
        return torch.device("cpu")
    return value.values_on_cpu if isinstance(value, OnDevice) else value


def run(operation, arguments, options):
    if operation == aten._thnn_fused_lstm_cell.default:
        return lstm_cell(*arguments)
    kind, given = operation.overloadpacket, tree_leaves((arguments, options))
    tensors = [each for each in given if isinstance(each, torch.Tensor)]
    from_host = [each for each in tensors if not isinstance(each, OnDevice) and each.ndim]
    named = [each for each in given if isinstance(each, torch.device)]
    stays = not named or named[0].type != "cpu"
    if (
        kind in INDEXING
        and isinstance(arguments[0], OnDevice)
        and all(not each.is_floating_point() for each in from_host)
    ):
        counts["to device"] += len(from_host)
        counts["waits"] += any(each is not None and each.dtype == torch.bool for each in arguments[1])
    elif kind in COPIES:
        leaves = not stays or (kind == aten.copy_ and not isinstance(arguments[0], OnDevice))
        counts.update({"to host": 1, "waits": 1} if leaves else {"to device": len(from_host)})
    elif from_host:
        raise RuntimeError(f"{operation} got tensors on the host and on the accelerator")
    counts["waits"] += kind in WAITS
    result = operation(*tree_map(unwrapped, arguments), **tree_map(unwrapped, options))
    if not stays:
        return tree_map(lambda each: each.clone(), result)
    own = {id(unwrapped(each)): each for each in tensors} if operation._schema.is_mutable else {}
    return tree_map(lambda each: wrapped(each, own) if isinstance(each, torch.Tensor) else each, result)


def wrapped(values, changed_in_place):
    tensor = changed_in_place.get(id(values))
    if tensor is None:
        return OnDevice(values)
    if isinstance(tensor, OnDevice) and (tensor.shape, tensor.stride()) != (values.shape, values.stride()):
        tensor.data = OnDevice(values)
    return tensor


library = torch.library.Library("aten", "IMPL")
for name in FACTORIES:
    packet, _, overload = name.partition(".")
    factory = getattr(getattr(aten, packet), overload or "default")
    library.impl(name, lambda *arguments, factory=factory, **options: run(factory, arguments, options), "PrivateUse1")
library.impl("_copy_from", lambda source, target, *_: run(aten.copy_.default, (target, source), {}), "PrivateUse1")


def lstm_cell(of_input, of_hidden, cell, input_bias=None, hidden_bias=None):
    """PyTorch has this fused step for CUDA only."""
    enter, forget, new, leave = (of_input + of_hidden + input_bias + hidden_bias).chunk(4, 1)
    cell = forget.sigmoid() * cell + enter.sigmoid() * new.tanh()
    return leave.sigmoid() * cell.tanh(), cell, cell.detach()


library.impl("_thnn_fused_lstm_cell", lstm_cell, "AutogradPrivateUse1")
