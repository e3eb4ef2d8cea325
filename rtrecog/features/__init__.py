"""From pictures to numbers: the network, cells, pooling and crops."""
