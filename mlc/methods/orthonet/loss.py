"""OrthoNet's cost Tr((YᵀY)⁻¹YᵀLY), on all nodes or on a minibatch. This file loads torch."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import torch
from torch import Tensor

from mlc.maths.devices import inverse
from mlc.maths.networks import cholesky_factor
from mlc.maths.operators import Product


class _SymmetricProduct(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, Y: Tensor, product: Product) -> Tensor:
        ctx.product = product
        return product(Y.detach()).to(Y.dtype)

    @staticmethod
    def backward(ctx: Any, *LY_bar: Tensor) -> tuple[Tensor, None]:
        return ctx.product(LY_bar[0].detach()), None


@dataclass(frozen=True)
class Symmetric:
    """The matrix that a loss is given. `L @ Y` and `L(Y)` both multiply by it, under autograd.

    >>> Y = torch.ones(2, 1, requires_grad=True)
    >>> torch.autograd.grad(Y.T @ (Symmetric(lambda Y: 3 * Y) @ Y), Y)[0].ravel()
    tensor([6., 6.])
    """

    product: Product

    def __call__(self, Y: Tensor) -> Tensor:
        return _SymmetricProduct.apply(Y, self.product)

    __matmul__ = __call__


Loss: TypeAlias = Callable[[Tensor, Symmetric], Tensor]


class _ImplicitTrace(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, Y: Tensor, L: Product) -> Tensor:
        LY, Y = L(Y.detach()).double(), Y.double()
        R_inverse = inverse(cholesky_factor(Y))
        D_bar = R_inverse.T @ R_inverse
        C = D_bar @ (Y.T @ LY)
        ctx.save_for_backward(Y, LY, C, D_bar)
        return C.trace()

    @staticmethod
    def backward(ctx: Any, *J_bar: Tensor) -> tuple[Tensor, None]:
        Y, LY, C, D_bar = ctx.saved_tensors
        return 2 * J_bar[0] * (LY - Y @ C) @ D_bar, None  # (19)


def implicit_trace(Y: Tensor, L: Product) -> Tensor:
    """J = Tr(R⁻¹YᵀLYR⁻ᵀ) (16), whose backward pass is 2(I − YR⁻ᵀR⁻¹Yᵀ)LYR⁻ᵀR⁻¹ (19).

    `L` multiplies by a symmetric matrix. It is called once, and need not be differentiable.

    >>> L = torch.diag(torch.tensor([1.0, 2.0, 9.0]))
    >>> round(implicit_trace(torch.tensor([[5.0, 1], [0, 3], [0, 0]]), L.matmul).item(), 6)
    3.0
    """
    return _ImplicitTrace.apply(Y, L)


def batch_operator(values: Tensor, rows: Tensor) -> Product:
    """L as a minibatch sees it: μI − V(μI − Λ)Vᵀ, from r low eigenvalues Λ, of which μ is the top.

    `rows` are the batch's rows of the r eigenvectors, and V is their orthonormalised form. On all
    nodes this is L with its spectrum cut off at μ, so J keeps its minimum and its minimisers.

    >>> batch_operator(torch.tensor([1.0, 2.0]), torch.eye(3)[:, :2])(torch.eye(3)).diag()
    tensor([1., 2., 2.], dtype=torch.float64)
    """
    spread, axes = torch.linalg.eigh(rows.double().T @ rows.double())
    # The nearest orthonormal matrix; an eigenvector that the batch all but misses is left small.
    V = rows.double() @ ((axes / spread.clamp(min=1e-3 * spread[-1] + 1e-100).sqrt()) @ axes.T)
    top = values[-1] + 1e-9  # where all r are equal, they must still beat what lies outside them
    return lambda Y: top * Y.double() - V @ ((top - values)[:, None] * (V.T @ Y.double()))
