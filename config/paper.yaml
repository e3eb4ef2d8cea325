# The features and subspace sizes of the KCMSM paper, for comparison; nothing is downloaded.
# A 15×15 grey picture holds too little for a real room.
features:
  kind: paper

matching:
  method: kcmsm
  reference_dim: 7
  input_dim: 7
  n_angles: 4
  # The paper's sigma2 (0.05), class_dim (20) and difference_dim (450) were chosen for its own 30 objects,
  # so they are left to the data here.
