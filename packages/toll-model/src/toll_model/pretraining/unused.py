from toll_model.config.settings import PretrainConfig


def unused_parts(config: PretrainConfig) -> list[str]:
    """The parts of the backbone that no loss reaches under these settings. They stay frozen."""
    views, layers = config.views, range(config.graph.layers)
    parts = [] if views.student_patch_mask * config.encoder.patches >= 1 else ["objects.pooling.mask_token"]
    if config.layout.mode == "pointdif":
        return [*parts, "relations", "anchors", "network"]

    masks_edges = views.global_edge_mask if config.anchors == "all" else views.anchor_edge_mask
    if not (masks_edges or (config.distils and views.node_edge_mask)):
        parts.append("relations.mask_token")
    reads_edges = config.distils or config.learns_geometry
    if not (reads_edges or config.draws_groups or config.anchors == "all"):
        parts += ["network.offset_bias", *(f"network.layers.{i}.attention" for i in layers)]
    if not reads_edges:
        parts.append(f"network.layers.{layers[-1]}.edge_update")
    if not config.rounds:
        parts.append("network.gru")
    return parts
