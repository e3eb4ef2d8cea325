# Colour and gradient histograms in place of the network, so nothing is downloaded.
# They suit a steady bench and objects of distinct colours, and cope less well with other light and clutter.
# `--features classic` does the same without a file.
features:
  kind: classic
