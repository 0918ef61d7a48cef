"""The reward network (H22). Its attributes carry the names of the published state dict."""

import math
from typing import Literal, Self, TypeAlias

import numpy as np
import torch
from pydantic import Field, model_validator
from torch import Tensor, nn
from torch.nn import functional

from pytest_arthoi.humanscore.tokens import WINDOW_FRAMES
from pytest_arthoi.storage.config import Model

Pooling: TypeAlias = Literal["mean", "max", "cls"]


class Architecture(Model):
    """The network's size, under the names of a checkpoint's `args`. Defaults: as published."""

    d_model: int = Field(default=256, ge=4, le=1 << 14, multiple_of=2)
    nhead: int = Field(default=8, ge=1)
    num_layers: int = Field(default=4, ge=1, le=256)
    dim_feedforward: int = Field(default=1024, ge=1, le=1 << 16)
    dropout: float = Field(default=0.1, ge=0, lt=1)
    pooling: Pooling = "mean"
    downsample_rate: int = Field(default=1, ge=1)

    @model_validator(mode="after")
    def _heads_divide_the_width(self) -> Self:
        if self.d_model % self.nhead:
            raise ValueError(f"d_model {self.d_model} is not a multiple of nhead {self.nhead}")
        return self


class _Positions(nn.Module):
    """pe[p, 2i], pe[p, 2i + 1] = sin, cos of p / 10000^(2i/d)"""

    pe: Tensor

    def __init__(self, positions: int, d: int) -> None:
        super().__init__()
        angle = np.arange(positions)[:, None] / 10000 ** (np.arange(0, d, 2) / d)
        pe = np.stack((np.sin(angle), np.cos(angle)), axis=-1, dtype=np.float32)
        self.register_buffer("pe", torch.from_numpy(pe.reshape(1, positions, d)))


class _Attention(nn.Module):
    def __init__(self, size: Architecture) -> None:
        super().__init__()
        self.heads, self.dropout = size.nhead, size.dropout
        self.in_proj_weight = nn.Parameter(torch.empty(3 * size.d_model, size.d_model))
        self.in_proj_bias = nn.Parameter(torch.zeros(3 * size.d_model))
        self.out_proj = nn.Linear(size.d_model, size.d_model)
        nn.init.zeros_(self.out_proj.bias)

    def forward(self, x: Tensor, valid: Tensor | None) -> Tensor:
        projected = functional.linear(x, self.in_proj_weight, self.in_proj_bias)
        query, key, value = projected.view(*x.shape[:2], 3, self.heads, -1).permute(2, 0, 3, 1, 4)
        heads = functional.scaled_dot_product_attention(
            query,
            key,
            value,
            attn_mask=None if valid is None else valid[:, None, None],
            dropout_p=self.dropout if self.training else 0.0,
        )
        attended: Tensor = self.out_proj(heads.transpose(1, 2).flatten(2))
        return attended


class _Layer(nn.Module):
    """x += attention(norm1(x)), then x += linear2(GELU(linear1(norm2(x))))"""

    def __init__(self, size: Architecture) -> None:
        super().__init__()
        self.self_attn = _Attention(size)
        self.linear1 = nn.Linear(size.d_model, size.dim_feedforward)
        self.linear2 = nn.Linear(size.dim_feedforward, size.d_model)
        self.norm1 = nn.LayerNorm(size.d_model)
        self.norm2 = nn.LayerNorm(size.d_model)
        self.drop = nn.Dropout(size.dropout)

    def forward(self, x: Tensor, valid: Tensor | None) -> Tensor:
        x = x + self.drop(self.self_attn(self.norm1(x), valid))
        hidden = self.drop(functional.gelu(self.linear1(self.norm2(x))))
        return torch.add(x, self.drop(self.linear2(hidden)))


class _Encoder(nn.Module):
    def __init__(self, size: Architecture) -> None:
        super().__init__()
        self.layers = nn.ModuleList(_Layer(size) for _ in range(size.num_layers))
        self.norm = nn.LayerNorm(size.d_model)

    def forward(self, x: Tensor, valid: Tensor | None) -> Tensor:
        for layer in self.layers:
            x = layer(x, valid)
        encoded: Tensor = self.norm(x)
        return encoded


class RewardNetwork(nn.Module):
    """Maps windows of tokens to unbounded rewards. Weight matrices start Xavier-uniform (H27)."""

    def __init__(self, feature_dim: int, size: Architecture) -> None:
        super().__init__()
        self.size = size
        d = size.d_model
        self.drop = nn.Dropout(size.dropout)
        self.feature_proj = nn.Sequential(nn.Linear(feature_dim, d), nn.LayerNorm(d), self.drop)
        if size.pooling == "cls":
            self.cls_token = nn.Parameter(torch.empty(1, 1, d))
        self.pos_encoding = _Positions(math.ceil(WINDOW_FRAMES / size.downsample_rate) + 1, d)
        self.transformer = _Encoder(size)
        self.reward_head = nn.Sequential(
            *(nn.Linear(d, d // 2), nn.GELU(), self.drop),
            *(nn.Linear(d // 2, d // 4), nn.GELU(), self.drop),
            nn.Linear(d // 4, 1),
        )
        for parameter in self.parameters():
            if parameter.dim() > 1:
                nn.init.xavier_uniform_(parameter)

    def forward(self, tokens: Tensor, valid: Tensor | None = None) -> Tensor:
        """(windows, positions, features) to (windows,). `valid` is false on padding (H23)."""
        x = self.feature_proj(tokens)
        if self.size.pooling == "cls":
            x = torch.cat((self.cls_token.expand(len(x), 1, -1), x), dim=1)
            valid = None if valid is None else functional.pad(valid, (1, 0), value=True)
        x = self.transformer(self.drop(x + self.pos_encoding.pe[:, : x.shape[1]]), valid)
        reward: Tensor = self.reward_head(self._pool(x, valid))
        return reward.squeeze(-1)

    def _pool(self, x: Tensor, valid: Tensor | None) -> Tensor:
        if self.size.pooling == "cls":
            return x[:, 0]
        if self.size.pooling == "max":
            return (x if valid is None else x.masked_fill(~valid[..., None], -math.inf)).amax(1)
        if valid is None:
            return x.mean(1)
        return x.masked_fill(~valid[..., None], 0).sum(1) / valid.sum(1, keepdim=True)
