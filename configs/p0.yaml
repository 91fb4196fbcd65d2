# One party's daemon: coveyd --config p0.yaml
# Relative paths start at this file's folder. `covey init DIR` writes the files named here.

party: p0              # a name in the cluster file
cluster: cluster.yaml  # the same file at every party and client
identity: p0.key       # this party's private key and certificate

# All that follows is optional, and shown with its default.

# listen: 0.0.0.0:7100  # default: this party's address in the cluster file
# workers: 4            # threads for large kernels; default: one for each CPU
log_level: info         # debug, info, warning or error

# Parties may differ in these. Sizes are in bytes, or end in KiB, MiB or GiB.
limits:
  jobs: 16             # at once; one more is refused
  input_bytes: 4GiB    # that one job's inputs may take at this party
  graph_bytes: 256MiB  # of one encoded graph
  window_bytes: 8MiB   # that each peer may send to one job ahead of their use
  concurrency: 4096    # ops of one job in flight, whatever its client asks for
  tiles: 32            # tiles of one job's large tensors in flight
  kept_bytes: 1GiB     # of freed buffers, kept for reuse

# In seconds. A running job has no time limit.
timeouts:
  link: 3      # that a new job waits for a link that is down
  request: 10  # that a whole job waits for its client to turn up at the other parties
  idle: 60     # that a client may stall while it sends a job or reads the results
