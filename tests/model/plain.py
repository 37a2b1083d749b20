"""The method as one would first write it down: slow, and the oracle for the product's rewrites."""

import torch
import torch.nn.functional as F
from torch import nn


class PlainEmbedding(nn.Module):
    """Under the names that PointDif's and Point-MAE's checkpoints use."""

    def __init__(self, widths, width):
        super().__init__()
        a, b, c = widths
        self.first_conv = nn.Sequential(nn.Conv1d(3, a, 1), nn.BatchNorm1d(a), nn.ReLU(), nn.Conv1d(a, b, 1))
        self.second_conv = nn.Sequential(
            nn.Conv1d(2 * b, c, 1), nn.BatchNorm1d(c), nn.ReLU(), nn.Conv1d(c, width, 1)
        )

    def forward(self, patches):
        local = self.first_conv(patches.transpose(1, 2))
        whole = local.max(2, keepdim=True).values.expand_as(local)
        return self.second_conv(torch.cat([whole, local], 1)).max(2).values


class PlainBlock(nn.Module):
    def __init__(self, width, heads):
        super().__init__()
        self.heads = heads
        self.norm1, self.norm2 = nn.LayerNorm(width), nn.LayerNorm(width)
        self.attn = nn.ModuleDict(
            {"qkv": nn.Linear(width, 3 * width, bias=False), "proj": nn.Linear(width, width)}
        )
        self.mlp = nn.ModuleDict({"fc1": nn.Linear(width, 4 * width), "fc2": nn.Linear(4 * width, width)})

    def forward(self, x):
        parts = (part.chunk(self.heads, 2) for part in self.attn.qkv(self.norm1(x)).chunk(3, 2))
        heads = [(q @ k.mT / q.shape[2] ** 0.5).softmax(2) @ v for q, k, v in zip(*parts, strict=True)]
        x = x + self.attn.proj(torch.cat(heads, 2))
        return x + self.mlp.fc2(F.gelu(self.mlp.fc1(self.norm2(x))))


class PlainEncoder(nn.Module):
    def __init__(self, settings):
        super().__init__()
        width = settings.width
        self.encoder = PlainEmbedding(settings.embedding_widths, width)
        self.pos_embed = nn.Sequential(nn.Linear(3, 128), nn.GELU(), nn.Linear(128, width))
        blocks = nn.ModuleList(PlainBlock(width, settings.heads) for _ in range(settings.depth))
        self.blocks = nn.ModuleDict({"blocks": blocks})
        self.norm = nn.LayerNorm(width)

    def forward(self, patches, centres):
        tokens = self.encoder(patches.flatten(0, 1)).unflatten(0, patches.shape[:2])
        for block in self.blocks.blocks:
            tokens = block(tokens + self.pos_embed(centres))
        return self.norm(tokens)


def plain_pooling(pooling, tokens, masked):
    def soft_pool(values):
        return (values.softmax(1) * values).sum(1, keepdim=True)

    hidden = pooling.first(torch.cat([tokens, pooling.mask_token.expand(len(tokens), masked, -1)], 1))
    weight = torch.cat([pooling.of_token.weight, pooling.of_pooled.weight], 1)
    both = torch.cat([hidden, soft_pool(hidden).expand_as(hidden)], 2)
    return soft_pool(pooling.second(F.linear(both, weight, pooling.of_token.bias)))[:, 0]


def plain_denoiser(denoiser, noisy, levels, condition):
    context = torch.cat([levels, condition], 1)[:, None]
    gates, shifts = (part(context).split(denoiser.widths, 2) for part in (denoiser.gates, denoiser.shifts))
    hidden = noisy
    for weight, bias, gate, shift in zip(
        denoiser.weights, denoiser.biases.split(denoiser.widths), gates, shifts, strict=True
    ):
        output = F.linear(hidden, weight, bias) * gate.sigmoid() + shift
        hidden = F.leaky_relu(output)
    return noisy + output


def plain_sinkhorn(scores, temperature, rounds):
    plan = (scores / temperature).exp()
    rows, prototypes = plan.shape
    for _ in range(rounds):
        plan = plan / plan.sum(0, keepdim=True) / prototypes
        plan = plan / plan.sum(1, keepdim=True) / rows
    return plan * rows


def plain_attention(attention, bias_mlp, nodes, centroids):
    """Within one graph."""
    offset = centroids[None] - centroids[:, None]
    bias = bias_mlp(torch.cat([offset, offset.norm(dim=2, keepdim=True)], 2))
    parts = (attention.query(nodes), *attention.key_value(nodes).chunk(2, 1))
    heads = zip(*(part.chunk(attention.heads, 1) for part in parts), bias.unbind(2), strict=True)
    return attention.project(
        torch.cat([(q @ k.T / q.shape[1] ** 0.5 + b).softmax(1) @ v for q, k, v, b in heads], 1)
    )


def plain_layer(layer, nodes, edges, ends):
    """Edge by edge, and node by node."""
    update, node = layer.edge_update, layer.node_update
    weight = torch.cat([update.of_target.weight, update.of_edge.weight, update.of_source.weight], 1)
    new_edges, arriving = [], [[] for _ in nodes]
    for edge, (u, v) in zip(edges, ends, strict=True):
        hidden = F.linear(torch.cat([nodes[v], edge, nodes[u]]), weight, update.of_edge.bias)
        new_edges.append(update.out(hidden.relu()))
        heads = zip(node.query(nodes[v]).chunk(node.heads), node.key(edge).chunk(node.heads), strict=True)
        gates = [node.gate(torch.cat(head)).softmax(0) for head in heads]
        arriving[v].append(torch.cat(gates) * len(gates[0]) * node.value(nodes[u]))
    largest = torch.stack([torch.stack(messages).amax(0) for messages in arriving])
    return node.out(torch.cat([nodes, largest], 1)), torch.stack(new_edges)


def plain_network(network, start, first_edges, view, rounds):
    """For a view of one graph, at evaluation."""
    state, all_known = start, bool(view.known.all())
    for _ in range(max(rounds, 1)):
        nodes, edges = state, first_edges
        for depth, layer in enumerate(network.layers):
            if depth:
                nodes, edges = nodes.relu(), edges.relu()
            if all_known:
                nodes = nodes + plain_attention(
                    layer.attention, network.offset_bias.mlp, nodes, view.descriptor[:, :3]
                )
            nodes, edges = plain_layer(
                layer, layer.norm(nodes), edges, zip(view.source, view.target, strict=True)
            )
        state = network.gru(nodes, state) if rounds else nodes
        if rounds and not all_known:
            state = torch.where(view.known[:, None], start, state)
    return state, edges
