# MobileNetV3-small in place of the large network, for a slow machine. It names less in new places.
# `--features light` does the same without a file.
features:
  kind: light
