"""Record what the publisher's own code computes, for the test that holds our graphs to it.

    pip install timm && python tools/record_network.py > tests/features/published.json

For each network it writes, per map, the means of the first channels and of the top row's cells.
"""

import json
from importlib import import_module

import numpy as np

MODELS = {
    "network": ("mobilenetv3_large_100.ra_in1k", (2, 4, 5, 6)),
    "light": ("mobilenetv3_small_100.lamb_in1k", (1, 3, 4, 5)),
}


def main() -> None:
    timm, torch = import_module("timm"), import_module("torch")
    y, x, channel = np.indices((96, 128, 3))
    rgb = (x * x // 7 + y * (3 + channel) + 40 * channel * (x > y)) % 256
    record = {}
    for kind, (name, stages) in MODELS.items():
        model, config = (model := timm.create_model(name, pretrained=True).eval()), model.pretrained_cfg
        blob = torch.tensor((rgb / 255 - config["mean"]) / config["std"]).float().permute(2, 0, 1)[None]
        maps = [model.bn1(model.conv_stem(blob))]
        for stage in model.blocks:
            maps.append(stage(maps[-1]))
        tapped = [maps[stage + 1][0].detach().numpy().astype(float) for stage in stages]
        record[kind] = [
            np.round([*cells[:6].mean(axis=(1, 2)), *cells[:, 0, :4].mean(axis=0)], 4).tolist()
            for cells in tapped
        ]
    print(json.dumps(record))


if __name__ == "__main__":
    main()
