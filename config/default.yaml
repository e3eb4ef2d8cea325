# Every setting, with its default. Copy the ones that you want to change into a file of your own,
# and give that file to any command with --config. `null` means unset.

# How pictures are described. Takes effect when the model is next built.
features:
  # `network` is MobileNetV3-large, `light` the small one, `classic` colour and edges, `paper` 15×15 grey.
  kind: network
  # A folder that holds the network's model.safetensors, in place of the download.
  weights: null

# How sets of views are matched. Takes effect when the model is next built.
matching:
  # The mutual subspace method that names the objects. One of kcmsm, kmsm, cmsm, msm.
  method: kcmsm
  # The Gaussian kernel's bandwidth, on whitened features of length 1; unset, 1.2.
  sigma2: null
  # The dimension of each object's subspace before the projection; unset, from the data.
  class_dim: null
  # The dimension of the difference subspace; unset, from the data.
  difference_dim: null
  # The dimension of each reference subspace; unset, from the data.
  reference_dim: null
  # The dimension of the window's subspace; unset, it follows the eigenvalues.
  input_dim: null
  # How many canonical angles make the similarity; unset, all of them.
  n_angles: null

# What the model is taught to expect. Takes effect when it is next built.
training:
  # Objects may lie at any angle in the picture, as parts under a camera that looks down.
  any_angle: false

# Finding and naming objects.
recognition:
  # The score, from 0 to 1, that an object needs to be named. Higher gives fewer wrong names, more unknowns.
  strictness: 0.5
  # How many distinct views of an object are matched together.
  window: 10
  # Against the `background`, by a `search`, by both (`auto`), or one object fills the `whole` region.
  locate: auto
  # The region to look at, as [x, y, width, height] in the source's pixels.
  roi: null
  # Areas in which nothing is reported, such as a screen or a doorway: a list of [x, y, width, height].
  ignore: []

# Where things are counted, in the source's pixels.
counting:
  # Named areas, such as `shelf: [x, y, width, height]`.
  zones: {}
  # Named lines, such as `gate: [x1, y1, x2, y2]`. Drawn from top to bottom, `forward` is to the right.
  lines: {}

# Webcams and streams.
camera:
  # The picture width to ask a webcam for, in pixels; null keeps the camera's own.
  width: null
  # The picture height to ask a webcam for, in pixels; null keeps the camera's own.
  height: null
  # The frame rate to ask a webcam for, and the rate of a folder of pictures (30 if null).
  fps: null
  # A fixed exposure in the driver's units (100 microseconds on Linux); null leaves it as it is.
  exposure: null
  # A fixed focus in the driver's units; null leaves it as it is.
  focus: null
  # Show a webcam as a mirror would. Boxes, recordings and enrolled views are never mirrored.
  mirror: true
  # Seconds of frames to drop after opening a webcam, while its exposure settles.
  warm_up: 1.0
  # Seconds without a new frame before a camera or a stream is opened again.
  timeout: 5.0
  # A PEM file of the certificates to trust for https:// and rtsps://; null takes the system's.
  ca_file: null
  # False accepts any certificate, so the stream is encrypted but its sender is not known.
  check_certificate: true

# Where results go.
outputs:
  # A TrueType or OpenType file to draw names with, for scripts that the built-in font lacks.
  font: null
  # Publish events to mqtt://[USER:PASSWORD@]HOST[:PORT][/TOPIC]; mqtts:// uses TLS.
  mqtt: null
  # Let Home Assistant discover the station through the MQTT broker.
  home_assistant: false
  # Home Assistant's discovery prefix, if it has been changed there.
  discovery_prefix: homeassistant
  # POST each event as JSON to this http:// or https:// address.
  webhook: null
  # How many messages may wait for a slow or dead receiver before the oldest are dropped.
  backlog: 1000

# Capturing an object.
enrollment:
  # `turntable`, `hand`, `steps` (a key press or a motor), or `auto` to tell from the pictures.
  mode: auto
  # The most views to keep from a clip or a camera, and the number of steps in a stepped turn.
  views: 36
  # Seconds after which a capture stops if it has not seen a full turn.
  time_limit: 90.0

# A motorised turntable.
turntable:
  # The serial port of a motorised turntable, such as /dev/ttyUSB0 or COM3.
  port: null
  # What the board runs: `grbl` or `marlin`.
  firmware: grbl
  # The port's speed; some Marlin boards use 250000.
  baud: 115200
  # The axis that turns the platter. One of X, Y, Z, A, B, C.
  axis: X
  # The board's millimetres that turn the platter by one degree.
  units_per_degree: 1.0
  # Degrees a second.
  speed: 30.0
  # Seconds to let the object stop shaking after each step.
  settle: 0.4
  # Seconds of silence from the board, beyond the length of the move, that count as a fault.
  timeout: 10.0
